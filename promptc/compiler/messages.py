"""Groups rendered pieces into messages."""

from typing import Any

from promptc.compiler.pieces import Part, Piece, Role
from promptc.compiler.state import RESUME
from promptc.request import Message

_SYSTEM = Role("system")


def assemble(pieces: list[Piece]) -> list[Message]:
    """Each message loses its outer white space, and an empty one is dropped."""
    messages: list[Message] = []
    role = outer = _SYSTEM
    content: list[Any] = []
    for piece in pieces:
        if isinstance(piece, Role):
            _add(messages, role, content)
            role, content = outer if piece is RESUME else piece, []
            outer = outer if role.in_thread else role
        else:
            content.append(piece)
    _add(messages, role, content)
    return messages


def join_system(system: list[Piece], prompt: list[Piece]) -> list[Piece]:
    """Puts system text before a prompt, in the prompt's own system message if it opens with one."""
    if not system:
        return prompt
    start = 0
    for index, piece in enumerate(prompt):
        if isinstance(piece, Role):
            start = index
        elif not isinstance(piece, str) or piece.strip():
            if prompt[start] == _SYSTEM:
                first = piece.lstrip() if isinstance(piece, str) else piece
                return [*system, "\n\n", first, *prompt[index + 1 :]]
            break
    return [*system, *prompt]


def _add(messages: list[Message], role: Role, content: list[Any]) -> None:
    try:
        body: Any = "".join(content).strip()
    except TypeError:
        body = _parts(content)
    if body or "tool_call_id" in role.fields:
        messages.append({"role": role.role, "content": body, **role.fields})
    elif "tool_calls" in role.fields:
        messages.append({"role": role.role, "content": None, **role.fields})


def _parts(content: list[str | Part]) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = []
    texts: list[str] = []
    for piece in (*content, None):
        if isinstance(piece, str):
            texts.append(piece)
            continue
        text, texts = "".join(texts), []
        if piece is not None and piece.content["type"] == "text":
            # A cache mark, for the text before it. That text goes on in the next part, so it keeps its end.
            if text.strip():
                parts.append({**piece.content, "text": text.lstrip()})
            continue
        if text.strip():
            parts.append({"type": "text", "text": text.strip()})
        if piece is not None:
            parts.append(dict(piece.content))
    return parts
