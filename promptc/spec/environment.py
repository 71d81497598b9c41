"""Fills `${env:NAME}` into a spec's options, samples and defaults, and keeps credentials out of them."""

from typing import Any

from promptc.documents.document import Document, Pointer
from promptc.documents.scalars import read_scalar
from promptc.errors import Fault, InputError
from promptc.settings import Settings
from promptc.settings.references import ONE_REFERENCE, in_data_source, looks_secret, references_in, signs_in
from promptc.spec.tasks import MODEL_OPTIONS

_TEXT_OPTIONS = ("stop", "responseFormat", "extraBody")


class EnvironmentReader:
    def __init__(self, document: Document, settings: Settings, faults: list[Fault]) -> None:
        self.document = document
        self.settings = settings
        self.faults = faults

    def task(self, data: Any, at: Pointer = ()) -> None:
        """Changes the data in place. The model is only checked: like the connection, it is filled in at the call."""
        if not isinstance(data, dict):
            return
        if isinstance(data.get("model"), str):
            self.allows(data["model"], (*at, "model"))
        for key in data.keys() & {*MODEL_OPTIONS, "sample"}:
            if key == "extraBody" and self.left_to_call(data[key], (*at, key)):
                continue
            given, data[key] = data[key], self.filled(data[key], (*at, key))
            if isinstance(given, str) and given != data[key] and key not in _TEXT_OPTIONS:
                data[key] = None if data[key] is None else read_scalar(data[key])
            if given is not None and data[key] is None:
                del data[key]
        parameters = data.get("parameters")
        for name, parameter in parameters.items() if isinstance(parameters, dict) else ():
            if isinstance(parameter, dict) and "default" in parameter:
                parameter["default"] = self.filled(parameter["default"], (*at, "parameters", name, "default"))
                # Else the default would be read again as it was typed.
                if span := self.document.values.get(here := (*at, "parameters", name, "default")):
                    typed = self.document.written(here) or ""
                    self.document.values[here] = span._replace(plain=span.plain and "${" not in typed)
        for key in ("steps", "tools"):
            inner = data.get(key)
            for index, item in enumerate(inner if isinstance(inner, list) else [inner]):
                self.task(item, (*at, key, index))

    def left_to_call(self, body: Any, at: Pointer) -> bool:
        """A data source is a connection too, so the variables of its body stay references until the call."""
        fields = list(references_in(body))
        if not any(in_data_source(path) for path, _ in fields):
            return False
        for path, reference in fields:
            if not signs_in(path):
                self.allows(reference, (*at, *path))
        return True

    def filled(self, value: Any, at: Pointer) -> Any:
        if isinstance(value, dict):
            return {key: self.filled(item, (*at, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.filled(item, (*at, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or not ONE_REFERENCE.fullmatch(value):
            return value
        try:
            return self.settings.expand(value.strip()) if self.allows(value, at) else None
        except InputError as error:
            self.faults.append(Fault(error.faults[0].message, self.document.position(at), error.faults[0].hint))
            return None

    def allows(self, text: str, at: Pointer) -> bool:
        from promptc.workspace.secrets import redact_value

        for found in self.settings.references(text):
            if looks_secret(found, self.settings) or redact_value(found.name, found.text) != found.text:
                message = f"{found.name} looks like a credential, so only a connection may use it"
                self.faults.append(Fault(message, self.document.position(at), "pass other values with --var"))
                return False
        return True
