"""Compiles a `prompt` or `messages` action into a request."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from promptc.compiler.context.budget import Layout, OverBudgetError, lay_out
from promptc.compiler.context.margins import most_tokens
from promptc.compiler.messages import assemble, join_system
from promptc.compiler.pieces import Piece, Role
from promptc.compiler.render import render
from promptc.compiler.scope import Scope
from promptc.compiler.setup import Setup, set_up
from promptc.compiler.state import Rendering
from promptc.compiler.tokens import count_request, surely_fits
from promptc.compiler.variables import defaults
from promptc.errors import InputError
from promptc.request import Message, Request
from promptc.spec.model import Prompt, Task, Template

_FIRST_ROLES = {name: Role(name) for name in ("user", "system")}


def compile_prompt(action: Prompt, task: Task, scope: Scope) -> dict[str, Any]:
    """The fields of the task's Plan."""
    setup = set_up(task, scope)
    rendering = Rendering(scope, setup.info.encoding)
    prompt = _prompt_pieces(action, rendering)
    if not any(piece.strip() if isinstance(piece, str) else not isinstance(piece, Role) for piece in prompt):
        raise InputError("the prompt renders to nothing", task.position)
    if rendering.has_files or rendering.read:
        setup = set_up(task, scope, has_files=True)
    schema = task.schema if setup.native_schema else None
    pieces = join_system(_system_pieces(setup, rendering), prompt)
    layout, ceiling = _fitted(pieces, setup, task)
    if rendering.read:
        both = (*layout.seen, *rendering.seen(message_texts(layout.messages)))
        seen = tuple({file.path: file for file in sorted(both, key=lambda file: file.whole)}.values())
        layout = replace(layout, seen=seen)
    workspace, known = scope.project.workspace, scope.project.settings.distinct_keys
    if workspace.redact and (keys := [k for k in known if any(k in text for text in message_texts(layout.messages))]):
        from promptc.compiler.own_keys import without_keys

        layout = without_keys(layout, keys, workspace)
    request = Request(
        setup.model,
        layout.messages,
        task.options,
        setup.schemas,
        setup.prompted_tools,
        schema,
        task.api,
        scope.connection,
    )
    return {
        "action": "prompt",
        "request": request,
        "answer": setup.answer,
        "encoding": setup.info.encoding,
        "ceiling": ceiling,
        "window": setup.window,
        "servers": tuple([server.name for server in setup.servers]),
        "system": setup.system,
        "blocks": layout.blocks,
        "cuts": layout.cuts,
        "seen": layout.seen,
        "screened": layout.screened,
        "notes": (*rendering.notes, *layout.notes),
    }


def _fitted(pieces: list[Piece], setup: Setup, task: Task) -> tuple[Layout, int | None]:
    """The layout and its ceiling, which is lowered while flex blocks may overflow the model's own count."""
    tools = () if setup.prompted_tools else setup.schemas
    schema, encoding = task.schema if setup.native_schema else None, setup.info.encoding
    under = partial(lay_out, pieces, assemble, tools=tools, schema=schema, encoding=encoding)
    ceiling, window = setup.ceiling, setup.first_window
    try:
        layout = under(ceiling=ceiling, ceiling_name=setup.ceiling_name)
    except OverBudgetError as error:
        raise InputError(replace(fault, position=task.position) for fault in error.faults) from None
    if window is None or not any(block.flex for block in layout.blocks):
        return layout, ceiling
    # An estimate is no reason to refuse a request whose fixed part may well fit.
    with suppress(OverBudgetError):
        while not surely_fits(layout.messages, tools, schema, window):
            counted = count_request(layout.messages, tools, schema, encoding)
            most = most_tokens(setup.model, counted, message_texts(layout.messages))
            if most <= window:
                break
            lower = int(counted * window / most * 0.99)
            layout, ceiling = under(ceiling=lower, ceiling_name=f"the context window of {setup.model}"), lower
    return layout, ceiling


def message_texts(messages: list[Message]) -> Iterator[str]:
    for message in messages:
        content = message.get("content") or ""
        yield from [content] if isinstance(content, str) else (part.get("text", "") for part in content)


def _prompt_pieces(action: Prompt, rendering: Rendering) -> list[Piece]:
    if isinstance(action.body, Template):
        return [_FIRST_ROLES[action.body.options.first_role], *render(action.body, rendering, "messages")]
    pieces: list[Piece] = []
    for message in action.body:
        pieces += [Role(message.role, message.fields), *render(message.content, rendering, "content")]
    return pieces


def _system_pieces(setup: Setup, rendering: Rendering) -> list[Piece]:
    pieces: list[Piece] = []
    scope = rendering.scope
    for text, spec in setup.texts:
        if spec is not scope.spec and isinstance(text, Template) and "{" in text.text:
            variables = {**defaults(spec.task.parameters or {}), **scope.variables}
            rendering.scope = scope._replace(spec=spec, variables=variables)
        own: list[Piece] = [text] if isinstance(text, str) else render(text, rendering, "plain")
        rendering.scope = scope
        if isinstance(own[-1], str):
            own[-1] = own[-1].rstrip()
        if own != [""]:
            pieces += ["\n\n", *own] if pieces else own
    return pieces
