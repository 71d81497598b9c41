"""Which file a label line or a fence's info string names."""

import re
from dataclasses import dataclass

_LONGEST_LABEL = 600
_LEAD = re.compile(r"(?:[\s#>*_+•-]|\d{1,3}[.)]\s|[^\x00-\u2000\w])*")
_KEYWORD = re.compile(
    r"(?:(?:new|updated?|modif(?:y|ied)|created?|edit(?:ed)?|fixed|corrected|revised|final) )?"
    r"(?P<word>file(?: ?name| ?path)?|diff)(?: \d{1,3}(?=[*_]*:))?[*_]*(?:(?P<colon> ?:)[*_]*\s*|\s+)(?P<rest>.+)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"[*_]*+(?:`([^`]+)`|\"([^\"]+)\"|'([^']+)'|“([^”]+)”|\[([^]]+)\]\([^)]*\))[*_]*(.*)")
_REMARK = re.compile(r"(.*?[^*:])[*:]*+ (\(.*\)|[-–—] .*|lines? \d.*)", re.IGNORECASE)
_PATH = re.compile(r"[^\s`*\"]*(?:\.[A-Za-z0-9][\w+-]*|[/\\][\w.+-]+)")
_RANGE_SUFFIX = re.compile(r"(.+?)(?::L?|#L)\d+(?:[-:–]L?\d+)?")
_PART = re.compile(
    r"\b(?:(?:start|end|from|to)[_-]?)?lines?(?:[_-]?(?:start|end|range))?\s*[=:]?\s*[\"']?\d|\bL\d+\b"
    r"|\b(?:start|end|range)=|\b(?:excerpt|snippet|partial|fragment|continued|part \d|append)",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"\b(?:file|filename|path)=(?:\"([^\"]+)\"|'([^']+)'|([^\s\"']+))")
_CHANGE = re.compile(r"\b(?:updated|now|new|becomes|changed|fixed|modified|corrected|rewritten)\b", re.IGNORECASE)
_GONE = re.compile(r"\W*(?:deleted?|removed?|renamed?|moved?)(?: (?:this )?file| to .*| from .*)?\)?", re.IGNORECASE)
_SENTENCE = re.compile(r".*[.!:] (?=[*`]*FILE )")
_PROSE = re.compile(
    r"(?:contents?|structure|tree|layout|list(?:ing)?|summary|overview|changes|format|names?|path|output|example"
    r"|is|are|as|of|in|to|the|for|has|from|with|at|and|was|should|called|named|contains)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Label:
    path: str
    problem: str = ""
    """Why the block under this label cannot be taken as an edit at all."""
    partial: bool = False
    """The label says that its block is only a part of the file."""
    diff: bool = False


def read_label(line: str) -> Label | None:
    """The label that this line is, in whatever Markdown dress, or None for prose."""
    found = _KEYWORD.fullmatch(_undressed(line))
    if not found:
        return None
    diff = found["word"].lower() == "diff"
    deliberate = bool(found["colon"]) or found["word"].isupper()
    rest = found["rest"].rstrip(":* \t")
    if _ATTRIBUTE.match(rest):
        return read_info(rest)
    if quoted := _QUOTED.fullmatch(rest):
        path = next(filter(None, quoted.groups())).rstrip(":")
        remark = quoted[6].strip(":*, ")
        if not remark or _REMARK.fullmatch(f"x {remark}"):
            return _label(path, remark, diff)
        return _unclear(path, remark, deliberate)
    path, remark = split.groups() if (split := _REMARK.fullmatch(rest)) and _is_name(split[1]) else (rest, "")
    path = path.strip("*`,").replace("\\_", "_")
    words = path.split()
    if not words:
        return None
    if len(words) == 1:
        is_name = not _PROSE.fullmatch(path) and (deliberate or path.isupper() or path.endswith("file"))
        return _label(path, remark, diff) if is_name or _is_path(path) else None
    prose = any(map(_PROSE.fullmatch, words[:1] if deliberate and "/" in words[0] else words))
    if _is_path(words[-1]) and not prose and not re.search(r"\.\w", words[0]):
        return _label(path, remark, diff)
    if _is_path(words[0].rstrip(":,")):
        return _unclear(words[0], " ".join(words[1:]), deliberate)
    return _unclear(path, "", deliberate) if _is_path(words[-1]) and not _PROSE.fullmatch(words[0]) else None


def read_info(info: str) -> Label | None:
    """The file that an info string such as `python file="a.py"` names."""
    found = _ATTRIBUTE.search(info[:_LONGEST_LABEL])
    if not found:
        return None
    return _label(next(filter(None, found.groups())), info[: found.start()] + info[found.end() :], diff=False)


def gives_range(remark: str) -> bool:
    return bool(_PART.search(remark[:_LONGEST_LABEL]) or re.search(r"(?:^|[\s:])\d+[-:]\d+", remark[:_LONGEST_LABEL]))


def bare_path(line: str) -> str | None:
    """The path, when a line holds a path and nothing else."""
    path = line.strip().lstrip("# ").strip("*`: ") if len(line) <= _LONGEST_LABEL else ""
    return path if _PATH.fullmatch(path) else None


def announced_path(line: str) -> str | None:
    """The path in a sentence such as "Here is the updated `a.py`:"."""
    if len(line) > _LONGEST_LABEL or not line.endswith(":") or not _CHANGE.search(line):
        return None
    return next(filter(None, map(bare_path, line.split())), None)


def _undressed(line: str) -> str:
    """The line without the list marks, heading marks and emphasis around it."""
    if len(line) > _LONGEST_LABEL:
        return ""
    if sentence := _SENTENCE.match(line):
        line = line[sentence.end() :]
    lead = _LEAD.match(line)
    start = lead.end() if lead else 0
    text = " ".join(line[start:].replace("\N{FULLWIDTH COLON}", ":").split())
    if marks := line[len(line[:start].rstrip("_")) : start]:
        text = text.rstrip(":").removesuffix(marks)
    return text.replace("`", "") if text.startswith("`") else text


def _is_name(text: str) -> bool:
    """Whether the text can be all of a file's name, unlike the `01` of `01 - intro.md`."""
    return _is_path(text.rpartition(" ")[2].strip("*`")) or text.isupper() or text.endswith("file")


def _is_path(word: str) -> bool:
    return bool(_PATH.fullmatch(word) or _RANGE_SUFFIX.fullmatch(word))


def _label(path: str, remark: str, diff: bool) -> Label:
    ranged = _RANGE_SUFFIX.fullmatch(path)
    if _GONE.fullmatch(remark):
        return Label(path, problem="an answer cannot delete or rename a file")
    if re.fullmatch(r"\(?(?:before|original|old|current)(?: version| contents?| code)?\)?", remark, re.IGNORECASE):
        return Label(path, problem=f"the block is marked {remark}, so it is not the new content")
    return Label(ranged[1] if ranged else path, partial=bool(ranged) or gives_range(remark), diff=diff)


def _unclear(path: str, remark: str, deliberate: bool) -> Label | None:
    if deliberate or _CHANGE.search(remark):
        return Label(path.rstrip(":,"), problem="the label has more words than a path, so its meaning is unclear")
    return None
