"""Renders templates to pieces or values, and places their faults in the spec file."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from jinja2 import StrictUndefined, Undefined, UndefinedError
from jinja2.runtime import Context

from promptc.compiler.functions import CALLS, GLOBALS
from promptc.compiler.mustache import MustacheContext
from promptc.compiler.pieces import Piece
from promptc.compiler.sandbox import compiled
from promptc.compiler.scope import Scope
from promptc.compiler.state import CURRENT, Rendering, check_size
from promptc.compiler.structure import Mode
from promptc.errors import Fault, InputError, Position, PromptcError, suggest
from promptc.spec.analysis import BUILT_IN_NAMES
from promptc.spec.model import NameUse, Template
from promptc.spec.mustache import CONTEXT


class UndefinedVariablesError(InputError):
    """No step can mend this, so it counts even in a preview."""


def render(template: Template, rendering: Rendering, mode: Mode) -> list[Piece]:
    text = template.text
    if "{" not in text and (mode == "plain" or (":" not in text and "![" not in text)):
        return [text]
    rendering.mode = mode
    return rendering.pieces(_run(template, rendering)[0])


def render_text(template: Template, rendering: Rendering) -> str:
    """Text alone: blocks are written out in place."""
    pieces = render(template, rendering, "plain")
    if len(pieces) == 1 and isinstance(pieces[0], str):
        return pieces[0]
    from promptc.compiler.context.budget import lay_out

    def join(pieces: list[Piece]) -> list[dict[str, Any]]:
        if not all(isinstance(piece, str) for piece in pieces):
            raise InputError("an image or a thread can only be placed in a prompt", template.position(1))
        return [{"role": "user", "content": "".join(map(str, pieces))}]

    layout = lay_out(pieces, join, tools=(), schema=None, ceiling=None, ceiling_name="", encoding=rendering.encoding)
    rendering.notes += layout.notes
    rendering.laid_out += layout.seen
    return str(layout.messages[0]["content"])


def evaluate(value: Any, rendering: Rendering) -> Any:
    """The value of an expression, a template, or data that holds them."""
    if isinstance(value, dict):
        found = {key: evaluate(item, rendering) for key, item in value.items()}
        return {key: item for key, item in found.items() if not isinstance(item, Undefined)}
    if isinstance(value, list):
        return [evaluate(item, rendering) for item in value]
    if not isinstance(value, Template):
        return value
    if not value.expression:
        return render_text(value, rendering)
    rendering.mode = "plain"
    return _run(value, rendering)[1].vars["result"]


def _run(template: Template, rendering: Rendering) -> tuple[str, Context]:
    scope = rendering.scope
    names = {**GLOBALS, "vars": scope.variables, "files": scope.files, **scope.variables, **CALLS}
    if template.options.undefined == "empty" and not scope.files and "files" not in scope.variables:
        del names["files"]
    if template.options.undefined == "empty" and (use := template.uses.get("git")) and not use.attribute:
        names["git"] = scope.variables.get("git", Undefined())
    token = CURRENT.set(rendering)
    try:
        code = compiled(template, rendering.mode)
        if template.written is not None:
            names[CONTEXT] = MustacheContext(code.environment, ({"files": scope.files, **scope.variables},))
        context = code.new_context(names, shared=True)
        parts = list(code.root_render_func(context))
        check_size(sum(map(len, parts)))
        if template.expression:
            context.vars["result"] = _settled(context.vars["result"], rendering)
        return "".join(parts), context
    except Exception as error:
        raise _placed(error, template, scope) from None
    finally:
        CURRENT.reset(token)


def _settled(value: Any, rendering: Rendering) -> Any:
    """Does now what the value would do later, outside the render."""
    rendering.require_text(value)
    if isinstance(value, StrictUndefined):
        str(value)
    return list(value) if isinstance(value, Iterator | range) else value


def missing_variables(uses: Mapping[str, NameUse], variables: Mapping[str, Any]) -> list[Fault]:
    return [
        Fault(f"no value for '{name}'", use.position, suggest(name, variables) or f"pass --var {name}=...")
        for name, use in sorted(uses.items(), key=lambda entry: (entry[1].template.start, entry[1].line))
        if name not in variables and name not in BUILT_IN_NAMES and name != "*" and not use.guarded
        if use.template.options.undefined == "error"
    ]


def _placed(error: Exception, template: Template, scope: Scope) -> InputError:
    if isinstance(error, UndefinedError) and missing_variables(template.uses, scope.variables):
        return UndefinedVariablesError(missing_variables({**scope.spec.task.uses, **template.uses}, scope.variables))
    position = _position(error, template)
    if isinstance(error, PromptcError):
        return InputError(error.faults_at(position))
    if isinstance(error, RecursionError):
        return InputError("the template calls itself without end", position)
    message = str(error).replace("promptc.compiler.results.", "").replace("promptc.workspace.file.", "")
    if isinstance(error, TypeError):
        # Calls are rewritten to names that start with '_', which the author never typed.
        message = re.sub(r"^_(\w+)\(", lambda found: found[1].replace("def_data", "defData") + "(", message)
    return InputError(f"template: {message or type(error).__name__}", position)


def _position(error: Exception, template: Template) -> Position:
    line, traceback = getattr(error, "lineno", 1), error.__traceback__
    while traceback:
        names = traceback.tb_frame.f_globals
        if "promptc_template" in names:
            template = names["promptc_template"]
            line = names["__jinja_template__"].get_corresponding_lineno(traceback.tb_lineno)
        traceback = traceback.tb_next
    return template.position(line)
