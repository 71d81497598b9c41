"""Finds credentials in text and replaces them, keeping every line in its place."""

import re
from dataclasses import dataclass

REDACTED_PREFIX = "<redacted:"
LONGEST_SECRET = 16_384


@dataclass(frozen=True, order=True)
class Secret:
    start: int
    end: int
    kind: str

    def marker(self, text: str) -> str:
        return f"{REDACTED_PREFIX}{self.kind}>" + "\n" * text.count("\n", self.start, self.end)


def redact(text: str) -> tuple[str, tuple[int, ...]]:
    """The text without its credentials, and the lines on which they began."""
    found = find_secrets(text)
    lines, line, counted = [], 1, 0
    for secret in found:
        line += text.count("\n", counted, secret.start)
        counted = secret.start
        lines.append(line)
    return replace_secrets(text, found), tuple(dict.fromkeys(lines))


def replace_secrets(text: str, found: list[Secret]) -> str:
    pieces, at = [], 0
    for secret in found:
        pieces += [text[at : secret.start], secret.marker(text)]
        at = secret.end
    return "".join([*pieces, text[at:]])


def find_secrets(text: str) -> list[Secret]:
    return [Secret(*hit.span(), "github-token") for hit in re.finditer(r"gh[pousr]_[A-Za-z0-9]{36,255}", text)]
