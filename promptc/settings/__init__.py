"""What the user and the workspace configure, and the rule on where a credential may go."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from promptc.errors import InputError
from promptc.settings.files import CONFIG_NAME, approve_host, read_config, read_dotenv, user_config_path
from promptc.settings.hosts import host_of, is_listed, same_site

__all__ = ["Credential", "Settings", "Value", "approve_host", "user_config_path"]

Origin = Literal["user", ".env", "spec"]

_REFERENCE = re.compile(r"\$\{env:([^:}]+)(?::([^}]*))?\}", re.IGNORECASE)
_CREDENTIAL_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|_PAT)(_?\d+)?$", re.IGNORECASE)
# Shorter values are placeholders such as "none" or "ollama", and removing them would mangle ordinary words.
_SHORTEST_CREDENTIAL = 8
_DISTINCT = re.compile(r"(?!(?i:your|change|replace|example))[A-Za-z0-9][\w+/=.~-]{19,}")


@dataclass(frozen=True)
class Value:
    """A setting, with where it came from."""

    text: str = field(repr=False)
    origin: Origin
    name: str = ""
    """The variable that held it."""


@dataclass(frozen=True)
class Credential:
    """A key, and the endpoint that it may be sent to."""

    key: str | None = field(repr=False)
    endpoint: str
    key_name: str
    """The variable that held the key or, without a key, the one to set."""


@dataclass(frozen=True)
class Settings:
    """Files are read when first needed. The workspace's `.env` never enters the process's environment."""

    root: Path
    environ: Mapping[str, str] = field(repr=False)
    _used_keys: set[str] = field(default_factory=set, repr=False, compare=False)
    _dotenv_first: bool = False
    pinned_models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, repr=False)
    """In a replay: what each model could do when it was recorded."""

    @classmethod
    def load(cls, root: Path, environ: Mapping[str, str] | None = None) -> "Settings":
        return cls(root, dict(os.environ if environ is None else environ))

    @cached_property
    def dotenv(self) -> Mapping[str, str]:
        return read_dotenv(self.root / ".env")

    @cached_property
    def workspace_config(self) -> Mapping[str, Any]:
        return read_config(self.root / CONFIG_NAME, CONFIG_NAME)

    @cached_property
    def user_config(self) -> Mapping[str, Any]:
        path = user_config_path(self.environ)
        return read_config(path, str(path))

    def find(self, *names: str) -> Value | None:
        """The first of these variables in the user's environment, else in `.env`. An empty one is not set."""
        first = _first(self.dotenv, names, ".env") if self._dotenv_first else None
        return first or _first(self.environ, names, "user") or _first(self.dotenv, names, ".env")

    def get(self, name: str, default: str | None = None) -> str | None:
        found = self.find(name)
        return found.text if found else default

    def option(self, key: str, default: Any = None) -> Any:
        """A key of `promptc.yaml`: the workspace's, then the user's. Mappings are merged."""
        theirs, ours = self.user_option(key, default), self.workspace_config.get(key)
        if isinstance(theirs, Mapping) and isinstance(ours, Mapping):
            return {**theirs, **ours}
        return theirs if ours is None else ours

    def user_option(self, key: str, default: Any = None) -> Any:
        """A key that a workspace cannot set."""
        value = self.user_config.get(key)
        return default if value is None else value

    def expand(self, text: str) -> str:
        """Replace `${env:NAME}` and `${env:NAME:default}`. A variable with no value and no default is an error."""

        def value(reference: re.Match[str]) -> str:
            name = reference[1].strip()
            found = self.get(name, reference[2])
            if found is None:
                raise InputError(f"the environment variable {name} is not set", hint="set it, or put it in .env")
            return found

        return _REFERENCE.sub(value, text)

    def references(self, text: str) -> list[Value]:
        """The variables that `expand` puts into this text, in order."""
        return [value for name, _ in _REFERENCE.findall(text) if (value := self.find(name.strip()))]

    def credential(self, key_names: Sequence[str], endpoint_names: Sequence[str], default_endpoint: str) -> Credential:
        """The key and endpoint of a service. An endpoint that may not have the key is an error."""
        endpoint = self.find(*endpoint_names) or Value(default_endpoint, "user")
        key = self.paired_with(endpoint).find(*key_names)
        if key is None:
            return Credential(None, endpoint.text, key_names[0] if key_names else "")
        return Credential(self.release(key, endpoint, default_endpoint), endpoint.text, key.name)

    def paired_with(self, endpoint: Value) -> "Settings":
        """Where to look for this endpoint's key: one from `.env` goes with the key beside it, if there is one."""
        return self._with_dotenv_first if endpoint.origin == ".env" else self

    @cached_property
    def _with_dotenv_first(self) -> "Settings":
        return replace(self, _dotenv_first=True)

    def release(self, key: Value, endpoint: Value, own_endpoint: str) -> str:
        """The text of a key, if it may go to this endpoint."""
        self._used_keys.add(key.text)
        allowed = (
            key.origin == "spec"
            or endpoint.origin in ("user", key.origin)
            or same_site(endpoint.text, own_endpoint)
            or is_listed(endpoint.text, self.user_option("approvedHosts", ()))
        )
        if allowed:
            return key.text
        host = self.scrub(host_of(endpoint.text))
        place = f"{endpoint.name} in .env" if endpoint.origin == ".env" else "the spec"
        raise InputError(
            f"{place} names the host {host}, which you have not approved to receive {key.name}",
            hint=f"if you trust it, run: promptc trust {host}",
        )

    def scrub(self, text: str) -> str:
        """The text without any credential that these settings know."""
        for secret in sorted(self._named_keys | self._used_keys, key=len, reverse=True):
            if len(secret) >= _SHORTEST_CREDENTIAL:
                text = text.replace(secret, "[redacted]")
        return text

    @cached_property
    def distinct_keys(self) -> list[str]:
        """The credentials in variables that no word, path or address can be mistaken for, longest first."""
        return sorted(filter(_DISTINCT.fullmatch, self._named_keys), key=len, reverse=True)

    @cached_property
    def _named_keys(self) -> frozenset[str]:
        pairs = (*self.environ.items(), *self.dotenv.items())
        return frozenset(value.strip() for name, value in pairs if _CREDENTIAL_NAME.search(name))


def _first(variables: Mapping[str, str], names: Sequence[str], origin: Origin) -> Value | None:
    for name in names:
        if text := variables.get(name, "").strip():
            return Value(text, origin, name)
    return None
