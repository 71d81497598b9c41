"""Binds the values that a caller gives to a spec's parameters."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from jinja2 import Undefined

from promptc.compiler.media import as_kind
from promptc.compiler.render import missing_variables
from promptc.compiler.results import Placeholder
from promptc.errors import Fault, InputError, suggest
from promptc.spec.analysis import BUILT_IN_NAMES
from promptc.spec.model import Parameter, Spec
from promptc.spec.parameters import object_schema
from promptc.spec.values import fit_value


class Bound(NamedTuple):
    variables: dict[str, Any]
    arguments: dict[str, Any]
    """The declared parameters that have a value."""
    notes: list[str]


def spec_parameters(spec: Spec) -> dict[str, Parameter]:
    """All that a caller can give: the declared parameters, then the names that the templates read, of any type."""
    parameters = dict(spec.task.parameters or {})
    for name, use in spec.task.uses.items():
        if name not in parameters and name not in BUILT_IN_NAMES and name != "*":
            required = not use.guarded and spec.options.undefined == "error" and name not in spec.sample
            parameters[name] = Parameter(name, {}, required)
    return parameters


def bind_spec(spec: Spec, given: Mapping[str, Any], extra: Mapping[str, Any]) -> Bound:
    """`given` holds only names that the spec declares or uses; `extra` may hold any."""
    declared, uses = spec.task.parameters or {}, spec.task.uses
    faults = []
    for name in given:
        if name not in declared and name not in uses and name not in spec.sample and "*" not in uses:
            known = spec_parameters(spec)
            hint = suggest(name, known) or (f"it takes: {', '.join(known)}" if known else "")
            faults.append(Fault(f"{spec.id} neither declares nor uses '{name}'", hint=hint))
    values = {**deepcopy(spec.sample), **extra, **given} if spec.sample else {**extra, **given}
    notes = []
    if sampled := [name for name in spec.sample if name not in given and name not in extra]:
        notes.append(f"using sample values for: {', '.join(sampled)}")
    arguments = _fit(declared, values, given, faults)
    if lacking := [name for name, parameter in declared.items() if parameter.required and name not in values]:
        for name in lacking:
            position = spec.document.key_position(("parameters", name))
            faults.append(Fault(f"no value for '{name}'", position, f"pass --var {name}=..."))
        faults += missing_variables(uses, {**declared, **values})
    if spec.task.parameter_rules and not faults:
        faults += _rule_faults(spec, arguments)
    if faults:
        raise InputError(faults)
    if spec.options.undefined == "empty":
        empty = [name for name, use in uses.items() if not (name in values or name in arguments or use.guarded)]
        if empty := [name for name in empty if name not in BUILT_IN_NAMES and name != "*"]:
            notes.append(f"no value for {', '.join(empty)}, so the template renders it empty")
    return Bound(values | as_variables(declared, arguments), arguments, notes)


def fit_arguments(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """A tool's arguments as the types that it declares."""
    faults = [Fault(f"no value for '{name}'") for name, one in parameters.items() if one.required and name not in given]
    arguments = _fit(parameters, given, given, faults)
    if faults:
        raise InputError(faults)
    return arguments


def _rule_faults(spec: Spec, arguments: Mapping[str, Any]) -> list[Fault]:
    from promptc.answers.data import schema_faults

    if any(isinstance(value, Placeholder) for value in arguments.values()):
        return []
    # Each parameter has been checked by itself.
    schema = object_schema(spec.task.parameters or {}) | {"properties": dict.fromkeys(arguments, True)}
    found = schema_faults(dict(arguments), schema | dict(spec.task.parameter_rules))
    at = spec.document.key_position(("parameters",))
    return [Fault(f"the variables do not meet their schema: {cause}", at) for cause in found]


def as_variables(parameters: Mapping[str, Parameter], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments as templates see them. An optional one that was left out is false and renders empty."""
    variables = dict(arguments)
    for name, parameter in parameters.items():
        if name not in arguments:
            variables[name] = Undefined(name=name)
        elif parameter.kind and not isinstance(arguments[name], Placeholder):
            variables[name] = as_kind(arguments[name], parameter.kind)
    return variables


def defaults(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    return _fit(parameters, {}, {}, [])


def _fit(
    parameters: Mapping[str, Parameter], values: Mapping[str, Any], given: Mapping[str, Any], faults: list[Fault]
) -> dict[str, Any]:
    arguments = {}
    for name, parameter in parameters.items():
        if name in values:
            arguments[name] = value = values[name]
            # A thread must be a list to become messages, whatever the spec says of types.
            checked = parameter.checked or (parameter.kind == "thread" and value is not None)
            if checked or (name in given and isinstance(value, str)):
                try:
                    arguments[name] = fit_value(value, parameter.schema, f"'{name}'")
                except InputError as error:
                    faults += error.faults if checked else ()
        elif "default" in parameter.schema:
            default = parameter.schema["default"]
            # A template can append to a list, which must not change the next render.
            arguments[name] = deepcopy(default) if isinstance(default, list | dict) else default
    return arguments
