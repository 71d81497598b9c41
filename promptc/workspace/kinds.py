"""What a file's name says about it."""

DOCUMENTS = frozenset({".pdf", ".docx", ".xlsx", ".xlsm"})
WORKBOOKS = DOCUMENTS - {".pdf", ".docx"}
IMAGES = frozenset({".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif"})
SEPARATED = frozenset({".csv", ".tsv"})
JSON_LINES = frozenset({".jsonl", ".ndjson"})
HTML = frozenset({".html", ".htm", ".xhtml"})

# Only the names and suffixes that are not themselves the language's name.
_SPELLINGS = {
    "bash": ".sh .zsh",
    "c": ".h",
    "cpp": ".cc .cxx .hpp .hh",
    "csharp": ".cs",
    "dockerfile": "dockerfile",
    "elixir": ".ex .exs",
    "fsharp": ".fs",
    "haskell": ".hs",
    "hcl": ".tf",
    "html": ".htm .xhtml",
    "ini": ".cfg",
    "javascript": ".js .mjs .cjs",
    "julia": ".jl",
    "kotlin": ".kt .kts",
    "latex": ".tex",
    "makefile": "makefile .mk",
    "markdown": ".md .docx .xlsx .xlsm",
    "perl": ".pl",
    "powershell": ".ps1",
    "python": ".py .pyi",
    "ruby": ".rb",
    "rust": ".rs",
    "text": ".txt .log .pdf",
    "typescript": ".ts .mts .cts",
    "yaml": ".yml",
}
_LANGUAGES = {spelling: language for language, spellings in _SPELLINGS.items() for spelling in spellings.split()}


def suffix_of(path: str) -> str:
    stem, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return dot + suffix.lower() if stem else ""


def language_of(path: str) -> str:
    """The word that marks a fence holding this file, or nothing."""
    suffix = suffix_of(path)
    return _LANGUAGES.get(suffix or path.rpartition("/")[2].lower(), suffix[1:] if suffix[1:].isalnum() else "")


def language_named(word: str) -> str:
    """One name for all the words that mark a fence of a language, such as `py` and `python`."""
    word = word.lower()
    return {"shell": "bash", "c++": "cpp", "c#": "csharp"}.get(word) or _LANGUAGES.get(f".{word}", word)
