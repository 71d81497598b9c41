"""Keeps a growing conversation inside the model's context window."""

from promptc.compiler.tokens import count_request, count_text, cut_text, surely_fits
from promptc.errors import RunError
from promptc.request import Message, Request

_REMOVED = "[this result was removed to make room]"
_SMALLEST_USEFUL = 64


def fit_window(request: Request, first: int, window: int | None, encoding: str) -> tuple[list[Message], list[int]]:
    """The messages with the oldest tool results from `first` on cut, and the indexes of those that were."""
    messages, tools, schema = list(request.messages), request.native_tools, request.schema
    if window is None or surely_fits(messages, tools, schema, window):
        return messages, []
    excess = count_request(messages, tools, schema, encoding) - window
    cut = []
    for index in range(first, len(messages)):
        message = messages[index]
        if excess > 0 and message["role"] == "tool" and message["content"] != _REMOVED:
            size = count_text(message["content"], encoding)
            text = (
                cut_text(message["content"], size - excess, encoding)[0]
                if size - excess >= _SMALLEST_USEFUL
                else _REMOVED
            )
            if (saved := size - count_text(text, encoding)) > 0:
                messages[index], excess = message | {"content": text}, excess - saved
                cut.append(index)
    if excess > 0:
        raise RunError(
            f"the conversation no longer fits the context window of {request.model}, even without tool results"
        )
    return messages, cut
