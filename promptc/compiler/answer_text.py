"""A task's text, with the ways to make a model's answer fit where it is going."""

import re

QUOTES = {'"""': '"""', "'''": "'''", '"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_LEAD_IN = re.compile(r"(?:(?:sure|certainly|okay|here)\b.*:)?", re.IGNORECASE)
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_MARKUP = re.compile(r"[\\\[\]`*_<>|{}~$]|&(?=#?\w+;)")


class AnswerText(str):
    @property
    def bare(self) -> "AnswerText":
        """Without a fence or quotes around the whole of it."""
        code = fenced(self, alone=True)
        return AnswerText(unquoted((self if code is None else code).strip()))

    @property
    def markdown(self) -> str:
        """One line that Markdown shows as it is."""
        return _MARKUP.sub(r"\\\g<0>", " ".join(self.split()))


def fenced(text: str, alone: bool) -> str | None:
    """The content of an answer's only block. With `alone`, no prose but a lead-in may stand around it."""
    from promptc.answers.fences import read_fences

    text = text.replace("\r\n", "\n")
    fences = read_fences(text)
    if len(fences) != 1 or not fences[0].closed:
        return None
    before, after = text[: fences[0].start].strip(), text[fences[0].end :].strip()
    return None if alone and (after or not _LEAD_IN.fullmatch(before)) else fences[0].content


def unquoted(text: str) -> str:
    for opener, closer in QUOTES.items():
        inner = text[len(opener) : -len(closer)]
        if inner and text.startswith(opener) and text.endswith(closer) and closer not in _APOSTROPHE.sub("", inner):
            return inner.strip()
    return text
