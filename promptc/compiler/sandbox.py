"""The Jinja environment: what templates may touch, and how values reach the output."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, wraps
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from promptc.compiler.limits import check_call, check_operator
from promptc.compiler.media import Attachment, Thread
from promptc.compiler.pieces import Structure
from promptc.compiler.results import Placeholder, to_json
from promptc.compiler.state import CURRENT, check_size
from promptc.compiler.structure import Mode, mark_structure
from promptc.errors import InputError, suggest
from promptc.spec.analysis import EXTENSIONS, FUNCTIONS, MAX_INCLUDE_DEPTH, parse
from promptc.spec.fragments import load_fragment, reach
from promptc.spec.model import Template
from promptc.workspace import File

_FILE_TEXT = frozenset(("content", "data", "markdown", "text", "groups", "nearby", "dedented"))


def compiled(template: Template, mode: Mode) -> jinja2.Template:
    code: jinja2.Template | None = template.compiled.get(mode)
    if code is None:
        environment = _environment(template.options.undefined == "error")
        text = template.text if template.expression else mark_structure(template.text, mode, environment)
        tree = parse(text, template.expression, environment)
        tree = _Guard({macro.name for macro in tree.find_all(nodes.Macro)}).visit(tree)
        tree.set_environment(environment)
        code = template.compiled[mode] = environment.from_string(tree)
        code.root_render_func.__globals__["promptc_template"] = template
    return code


def output_text(value: Any) -> str:
    """What `{{ value }}` puts into the output."""
    rendering = CURRENT.get()
    if type(value) is not str:
        if isinstance(value, Thread | Attachment):
            value = value.structure(rendering)
        if isinstance(value, Structure):
            return rendering.place(value)
        if isinstance(value, list | tuple) and any(isinstance(item, Structure) for item in value):
            raise InputError("a list of blocks or images cannot be placed", hint="place each in a {% for %} loop")
        if isinstance(value, BuiltinMethodType | MethodType | FunctionType):
            raise InputError(
                f"'{value.__name__}' is a function, not a value", hint="call it with (), or check the name"
            )
        note_read(getattr(value, "file", None) if hasattr(type(value), "TEMPLATE_FIELDS") else None)
    text = str(value)
    rendering.count_output(len(text))
    return text


def awaiting(function: Callable[..., Any]) -> Callable[..., Any]:
    """Passes a placeholder on, since nothing can be looked up by a value that is not known yet."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for value in (*arguments, *keywords.values()):
            if isinstance(value, Placeholder):
                return value
            if isinstance(value, jinja2.Undefined):
                str(value)
        return function(*arguments, **keywords)

    return call


def note_read(file: object) -> None:
    if isinstance(file, File):
        CURRENT.get().read[file.path] = file


class _Guard(NodeTransformer):
    """Routes the few operations that Jinja's sandbox does not see through checks of ours."""

    def __init__(self, macros: set[str]) -> None:
        self.macros = macros

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        self.generic_visit(node)
        match node:
            case nodes.For():
                node.iter = _filtered(node.iter, "_counted")
            case nodes.Concat():
                return _filtered(node, "_text")
            case nodes.Getitem(arg=nodes.Slice()):
                node.node = _filtered(node.node, "_text")
            case nodes.Import() | nodes.FromImport():
                # Without a context Jinja would keep the module, and with it the markers of an earlier render.
                node.with_context = True
            case nodes.Include():
                node.with_context = True
            case nodes.Call(node=nodes.Name(name=name) as function) if name in FUNCTIONS and name not in self.macros:
                # A function is known only where it is called, so a variable may share its name.
                function.name = f"_{name}"
        return node


def _filtered(value: Any, name: str) -> nodes.Filter:
    return nodes.Filter(value, name, [], [], None, None, lineno=value.lineno)


def _counted(items: Iterable[Any]) -> Iterator[Any]:
    count = CURRENT.get().count_operation
    for item in items:
        count()
        yield item


def _guarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    first = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        rendering = CURRENT.get()
        for argument in arguments[first:]:
            rendering.require_text(argument)
        subject = arguments[first]
        if isinstance(subject, Placeholder) and name != "_counted":
            return subject
        if isinstance(subject, jinja2.StrictUndefined) and name not in ("default", "d"):
            str(subject)
        check_call(name, subject, arguments[first + 1 :], keywords)
        result = function(*arguments, **keywords)
        if isinstance(result, str):
            rendering.require_text(result)
            check_size(len(result))
        return result

    return guarded


class _Missing(jinja2.StrictUndefined):
    """Fails inside a list or a mapping too, which would otherwise print it as 'Undefined'."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    @property
    def _undefined_message(self) -> str:
        holder, name = self._undefined_obj, self._undefined_name
        if self._undefined_hint or not isinstance(holder, Mapping):
            return super()._undefined_message
        keys = [str(key) for key in holder]
        return f"there is no key {name!r}; {suggest(str(name), keys) or 'the keys are: ' + ', '.join(keys[:20])}"


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "+", "%"))

    def concat(self, parts: Iterable[str]) -> str:
        listed = list(parts)
        check_size(sum(map(len, listed)))
        return "".join(listed)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        if isinstance(obj, Placeholder):
            return obj.part(attribute)
        CURRENT.get().require_text(obj)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Placeholder):
            return obj.part(argument)
        CURRENT.get().require_text(obj)
        return super().getitem(obj, argument)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        fields = getattr(type(obj), "TEMPLATE_FIELDS", None)
        if fields is None:
            return not type(obj).__module__.startswith("pathlib") and super().is_safe_attribute(obj, attr, value)
        if attr in _FILE_TEXT:
            note_read(getattr(obj, "file", obj))
        return attr in fields

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        CURRENT.get().count_operation()
        method = getattr(function, "__wrapped__", function) if isinstance(function, FunctionType) else function
        if isinstance(method, BuiltinMethodType):
            check_call(method.__name__, method.__self__, arguments, keywords)
        return super().call(context, function, *arguments, **keywords)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        for side in (left, right):
            if isinstance(side, Placeholder):
                return side
            CURRENT.get().require_text(side)
        check_operator(operator, left, right)
        return super().call_binop(context, operator, left, right)

    def _load_template(self, name: str, globals: Any) -> jinja2.Template:
        rendering = CURRENT.get()
        rendering.count_operation()
        spec, workspace = rendering.scope.spec, rendering.scope.project.workspace
        if not reach(spec.path.parent, workspace).resolve(name, spec.path.parent).exists():
            raise jinja2.TemplateNotFound(name, f"there is no file '{name}' to include")
        fragment = load_fragment(name, spec.path.parent, workspace, spec.options)
        notes = (f"{fragment.source.path}:{line}: a credential was redacted" for line in fragment.redactions)
        rendering.notes += [note for note in notes if note not in rendering.notes]
        code = compiled(fragment, rendering.mode)
        if not hasattr(code.root_render_func, "__wrapped__"):
            code.root_render_func = _depth_limited(code.root_render_func)
        return code


def _depth_limited(render: Callable[[Context], Iterator[str]]) -> Callable[[Context], Iterator[str]]:
    @wraps(render)
    def limited(context: Context) -> Iterator[str]:
        rendering = CURRENT.get()
        rendering.include_depth += 1
        if rendering.include_depth > MAX_INCLUDE_DEPTH:
            raise InputError(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep", hint="does one include itself?")
        yield from render(context)
        rendering.include_depth -= 1

    return limited


@cache
def _environment(strict: bool) -> _Sandbox:
    environment = _Sandbox(
        extensions=EXTENSIONS,
        undefined=_Missing if strict else jinja2.ChainableUndefined,
        finalize=output_text,
        keep_trailing_newline=True,
        optimized=False,
    )
    environment.globals.clear()
    filters: dict[str, Any] = {**environment.filters, "_counted": _counted, "_text": lambda value: value}
    if strict:
        # Jinja's own is made for web pages: it sorts keys, and escapes '<', quotes and every letter outside ASCII.
        filters["tojson"] = to_json
    environment.filters = {name: _guarded(name, function) for name, function in filters.items()}
    return environment
