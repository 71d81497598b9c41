"""The marked part of a comment or description that a spec owns. Everything around it belongs to people."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from promptc.errors import RunError

LONGEST_BODY = 65_536
"""GitHub's limit, in characters."""

_MARKER = re.compile(r"<(?=!--\s*promptc:)", re.IGNORECASE)
_FENCE = re.compile(r"^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$", re.MULTILINE)
_CUT = "\n\n*Cut to fit GitHub's limit.*"


@dataclass(frozen=True)
class Section:
    spec_id: str

    def _marker(self, edge: str) -> str:
        return f"<!-- promptc:{edge} {quote(self.spec_id, safe='')} -->"

    def around(self, body: str) -> tuple[str, str] | None:
        """What stands before and after the section, or None when the body has no whole one."""
        start = None
        # A marker counts only on a line of its own, so that a quoted reply is not taken for the original.
        pattern = rf"^(?:({re.escape(self._marker('begin'))})|{re.escape(self._marker('end'))})(?=[ \t\r]*$)"
        for marker in re.finditer(pattern, body, re.MULTILINE):
            if marker[1]:
                start = marker.start()
            elif start is not None:
                return body[:start], body[marker.end() :]
        return None

    def owns(self, comment: dict[str, Any], login: str | None) -> bool:
        """Anyone can paste a marker, so the author counts too: `login`, or an app when the token has no login."""
        author = comment.get("user") or {}
        ours = author.get("login") == login if login else author.get("type") == "Bot"
        return ours and self.around(comment.get("body") or "") is not None

    def is_all_of(self, body: str) -> bool:
        return not "".join(self.around(body) or body).strip()

    def put(self, body: str, text: str) -> str:
        """The body with `text` as its section, in the place of the earlier one or else at the end."""
        before, after = self.around(body) or (f"{body}\n\n" if body else "", "")
        head, foot = f"{before}{self._marker('begin')}\n", f"\n\n{self._marker('end')}{after}"
        return head + _fit(_MARKER.sub("&lt;", text.strip()), LONGEST_BODY - len(head) - len(foot)) + foot


def _fit(text: str, room: int) -> str:
    fitted, keep = close_fence(text), min(len(text), room)
    while len(fitted) > room:
        if keep <= 0:
            raise RunError(f"the text on the pull request leaves no room within GitHub's {LONGEST_BODY:,} characters")
        fitted = close_fence(text[:keep]) + _CUT
        keep -= len(fitted) - room
    return fitted


def close_fence(text: str) -> str:
    """An open fence would turn whatever follows it into code."""
    opened = ""
    for fence, rest in _FENCE.findall(text):
        if not opened:
            opened = fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"{text}\n{opened}" if opened else text
