"""Finds credentials in text and replaces them, keeping every line in its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from promptc.workspace import secret_rules as rules
from promptc.workspace.secret_columns import is_secret_cell, secret_cells, secret_columns

REDACTED_PREFIX = "<redacted:"
LONGEST_SECRET = 16_384

_SHORTEST_TOKEN = 14


@dataclass(frozen=True)
class Secret:
    start: int
    end: int
    kind: str

    def marker(self, text: str) -> str:
        return f"{REDACTED_PREFIX}{self.kind}>" + "\n" * text.count("\n", self.start, self.end)


def redact(text: str, table: str = "") -> tuple[str, tuple[int, ...]]:
    """The text without its credentials, and the lines on which they began."""
    found = find_secrets(text, table)
    lines, line, counted = [], 1, 0
    for secret in found:
        line += text.count("\n", counted, secret.start)
        counted = secret.start
        lines.append(line)
    return replace_secrets(text, found), tuple(dict.fromkeys(lines))


def redact_value(name: str, value: str, in_table: bool = False) -> str:
    """A value from parsed data, where the name of its field may be what gives it away."""
    if in_table and is_secret_cell(name, value):
        return f"{REDACTED_PREFIX}password>"
    if len(value) >= _SHORTEST_TOKEN:
        value = redact(value)[0]
    if _names_a_secret(name) and (found := find_secrets(line := f'{name}="{value}"')):
        return found[-1].marker(line)
    return value


@lru_cache(maxsize=1024)
def _names_a_secret(name: str) -> bool:
    return any(clue in name.lower() for clue in rules.NAMES)


def replace_secrets(text: str, found: list[Secret]) -> str:
    pieces, at = [], 0
    for secret in found:
        pieces += [text[at : secret.start], secret.marker(text)]
        at = secret.end
    return "".join([*pieces, text[at:]])


def find_secrets(text: str, table: str = "") -> list[Secret]:
    """Every credential, in order, with overlapping ones joined. For rows of a table, `table` holds its header."""
    # Only this letter grows when lowered, which would shift every offset after it.
    lowered = text.replace("İ", "I").lower()
    found = [*private_keys(text), *_tokens(text), *_passwords_in_use(text, lowered), *_assignments(text, lowered)]
    for columns in secret_columns(table) if table else ():
        found += [Secret(start, end, "password") for start, end in secret_cells(text, columns)]
    joined: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if joined and secret.start < joined[-1].end:
            joined[-1] = Secret(joined[-1].start, max(secret.end, joined[-1].end), joined[-1].kind)
        else:
            joined.append(secret)
    return joined


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _tokens(text: str) -> Iterator[Secret]:
    for kind, start, rest in rules.TOKENS:
        if start not in text:
            continue
        fixed = re.escape(start)
        # An escape such as `\n` or `%3D` may end in a letter, and still the next character starts a word.
        begins_word = rf"(?:(?<![A-Za-z0-9]{fixed})|(?<=\\[nrt]{fixed})|(?<=%\w\w{fixed}))"
        for hit in _compiled(fixed + ("" if start in rules.MID_WORD_STARTS else begins_word) + rest).finditer(text):
            if not _compiled(r"EXAMPLE|[xX]{12}|^[a-z]+_[a-z_]+$").search(hit[0]):
                yield Secret(*hit.span(hit.lastindex or 0), kind)


def private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    for header in _compiled(rules.KEY_HEADER).finditer(text):
        limit = header.start() + LONGEST_SECRET
        # Code that only names the header has no key material after it.
        body = _compiled(rules.KEY_LINE).search(text, header.end(), header.end() + 300)
        while body and body[0].isalpha() and len(body[0]) < 40:
            body = _compiled(rules.KEY_LINE).search(text, body.end(), header.end() + 300)
        if body:
            rest = _compiled(rules.KEY_FOOTER).search(text, header.end(), limit)
            rest = rest or _compiled(r"(?:[A-Za-z0-9+/=]{16,}+(?:\s|\\[nr])*+)+").match(text, body.start(), limit)
            if rest and rest.end() > body.start():
                yield Secret(header.start(), rest.start() + len(rest[0].rstrip()), "private-key")


def _passwords_in_use(text: str, lowered: str) -> Iterator[Secret]:
    for kind, clue, pattern in (("password", "://", rules.URL_PASSWORD), ("token", "authoriz", rules.AUTHORIZATION)):
        for hit in _compiled(pattern).finditer(lowered) if clue in lowered else ():
            value = text[hit.start(1) : hit.end(1)]
            if not _is_placeholder(value) and (kind == "password" or _looks_random(value)):
                yield Secret(*hit.span(1), kind)


def _assignments(text: str, lowered: str) -> Iterator[Secret]:
    """Values of no known shape, given away by the name that they are assigned to."""
    for clue, name in rules.NAMES.items():
        for hit in _compiled(name + rules.ASSIGNED).finditer(lowered) if clue in lowered else ():
            start, end = hit.span("quoted" if hit["quote"] else "bare")
            value = text[start:end]
            if _is_placeholder(value):
                continue
            if clue in ("pass", "pwd"):
                in_capitals = text[hit.start()].isupper() and hit["sign"] == "="
                if _looks_like_password(value, is_literal=bool(hit["quote"]) or in_capitals or hit["sign"] == ">"):
                    yield Secret(start, end, "password")
            elif _looks_random(value):
                yield Secret(start, end, "secret")


def _is_placeholder(value: str) -> bool:
    return bool(_compiled(rules.PLACEHOLDER).search(value.lower()))


def _looks_like_password(value: str, is_literal: bool) -> bool:
    if not value.isascii() or _compiled(r"[A-Za-z_.:/|*-]+[?!]?|[\^\[(].*").fullmatch(value):
        return _looks_random(value)
    # Without quotes, `settings.password2` and `Base64Text` are more likely code than a password.
    is_code = _compiled(r"[A-Za-z_]\w*(?:[?!]?\.\w+)+[?!=]*|[a-z]+\d*(?:_[a-z]+\d*)+|[A-Za-z]+\d+[A-Z][a-z]{2,}")
    return is_literal or not is_code.fullmatch(value)


def _looks_random(value: str) -> bool:
    """Whether digits, capitals and small letters alternate more often than they do in names made of words."""
    if len(value) < 16 or not value.isascii() or _compiled(r"[A-Z][a-z]+\d+(?:[A-Z][a-z]{2,})+").fullmatch(value):
        return False
    in_words = sum(map(len, _compiled(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}|[_.-]").findall(value)))
    is_hex = _compiled(r"[0-9a-fA-F-]+").fullmatch(value) is not None
    mixed = any(map(str.isdigit, value)) or (value.isalpha() and in_words < 0.6 * len(value))
    return mixed and not value.isdigit() and (is_hex or in_words < 0.75 * len(value))
