"""Loads the files that templates include."""

from dataclasses import replace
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
    path = reach(folder, workspace).resolve(name, folder)
    return _fragment(read_source(path, workspace.relative(path), MAX_SPEC_BYTES), options, workspace.redact)


def reach(folder: Path, workspace: Workspace) -> Workspace:
    """Where a spec's own files may lie. One that the user names outside the workspace may use those beside it."""
    return workspace if folder.is_relative_to(workspace.root) else Workspace(folder, workspace.redact)


@lru_cache(maxsize=256)
def _fragment(source: Source, options: TemplateOptions, redacts: bool) -> Template:
    """One Template for one text, so that it is compiled once."""
    from promptc.workspace.secrets import redact

    text, redactions = redact(source.text) if redacts else (source.text, ())
    source = Source(source.path, text)
    parts = split_front_matter(source.text) if source.path.endswith((".prompty", ".genai.yaml")) else None
    start = parts[1] if parts else 0
    if options.engine == "mustache":
        return replace(mustache_template(text[start:], source, start, options), redactions=redactions)
    return Template(text[start:], source, start, options, redactions=redactions)
