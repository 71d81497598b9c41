"""Loads the files that templates include."""

from functools import lru_cache
from pathlib import Path

from promptc.documents.reader import read_source
from promptc.errors import Source
from promptc.spec.front_matter import split_front_matter
from promptc.spec.model import Template, TemplateOptions
from promptc.spec.mustache import mustache_template
from promptc.workspace import Workspace

MAX_SPEC_BYTES = 2 * 2**20


def load_fragment(name: str, folder: Path, workspace: Workspace, options: TemplateOptions) -> Template:
    path = workspace.resolve(name, folder)
    return _fragment(read_source(path, workspace.relative(path), MAX_SPEC_BYTES), options)


@lru_cache(maxsize=256)
def _fragment(source: Source, options: TemplateOptions) -> Template:
    """One Template for one text, so that it is compiled once."""
    parts = split_front_matter(source.text) if source.path.endswith((".prompty", ".genai.yaml")) else None
    start = parts[1] if parts else 0
    if options.engine == "mustache":
        return mustache_template(source.text[start:], source, start, options)
    return Template(source.text[start:], source, start, options)
