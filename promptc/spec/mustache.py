"""Mustache as Jinja, so that both have one sandbox, one set of limits and one rule for role lines and images."""

import re

from promptc.errors import InputError, Source
from promptc.spec.model import Template, TemplateOptions

CONTEXT = "_mustache"
"""The variable that stands for Mustache's context. It is indexed by a tag's sign and name, such as `#items`."""
MAX_SECTION_DEPTH = 16

_OPENS_A_TAG = re.compile(r"\{(?=[{%#]|\Z)")
_TAGS = {
    "variable": "{{{{ {0}[{1}] }}}}",
    "no escape": "{{{{ {0}[{1}] }}}}",
    "section": "{{% for {0} in {0}[{1}] %}}",
    "inverted section": "{{% for {0} in {0}[{1}] %}}",
    "end": "{{% endfor %}}",
    "partial": "{{% include {1} %}}",
    "set delimiter": "",
}
_SIGNS = {"no escape": "&", "section": "#", "inverted section": "^"}


def mustache_template(text: str, source: Source, start: int, options: TemplateOptions) -> Template:
    from chevron.tokenizer import ChevronError, tokenize

    written = Template(text, source, start, options)
    parts: list[str] = []
    offset = behind = depth = 0
    at_line_start = True
    try:
        for kind, value in tokenize(text):
            # The tokenizer drops lines that hold only a tag. A comment makes up for them, so faults keep their line.
            found = max(text.find(value, offset), offset)
            behind += text.count("\n", offset, found)
            offset = found + len(value)
            # Inside a line, it could break up a role line or an image.
            if behind and at_line_start:
                parts.append("{#" + "\n" * behind + "#}")
                behind = 0
            if kind in ("literal", "variable", "no escape"):
                at_line_start = value.endswith("\n")
            depth += (kind in ("section", "inverted section")) - (kind == "end")
            if depth > MAX_SECTION_DEPTH:
                raise ChevronError(f"sections are nested more than {MAX_SECTION_DEPTH} deep")
            if kind == "literal":
                parts.append(_OPENS_A_TAG.sub("{{ '{' }}", value))
            else:
                name = f"{value}.mustache" if kind == "partial" else _SIGNS.get(kind, "") + value
                parts.append(_TAGS[kind].format(CONTEXT, ascii(name)))
    except (ChevronError, IndexError) as error:
        cause = "a tag is empty" if isinstance(error, IndexError) else str(error)
        cause = re.sub(r"\s*(?:was opened )?(?:at )?line \d+", "", cause).replace("\n", "; ")
        line = text.count("\n", 0, max(text.find("{{", offset), offset - 1)) + 1
        raise InputError(f"template: {cause}", written.position(line)) from None
    return Template("".join(parts), source, start, options, written=text)
