"""A spec after reading: the same for every file format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class McpServer:
    """Tools from an MCP server. Strings may hold `${env:NAME}` references, which are resolved when it starts."""

    name: str
    command: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    allowed: tuple[str, ...] | None = None
    """The tools to offer, or None for all."""
    bindings: Mapping[str, str] = field(default_factory=dict)
    """Argument name to the variable that fills it. The model does not see these arguments."""


@dataclass(frozen=True)
class OpenApiService:
    """Tools from the operations of an OpenAPI document."""

    name: str
    specification: Path | str
    """A file in the workspace, or a URL."""
    url: str | None = None
    """Replaces the document's server."""
    api_key: str | None = field(default=None, repr=False)
    allowed: tuple[str, ...] | None = None
    bindings: Mapping[str, str] = field(default_factory=dict)
