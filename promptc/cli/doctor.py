"""`promptc doctor`."""

import shutil
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from promptc.cli.arguments import open_project
from promptc.cli.styled import show_lines
from promptc.errors import InputError

if TYPE_CHECKING:
    from promptc.compiler.scope import Project


def doctor_command() -> None:
    """Show which model each alias stands for and why, and what else is set up."""
    project = open_project()
    aliases = list(_aliases(project))
    for title, rows in (("Models", aliases), ("Setup", list(_setup(project)))):
        width = max(len(name) for name, _ in rows)
        show_lines([(title, "bold"), *((f"  {name:<{width}}  {text}", "") for name, text in rows)], sys.stdout)
    if any(text.startswith("fault:") for _, text in aliases):
        raise typer.Exit(InputError.exit_code)


def _aliases(project: "Project") -> Iterator[tuple[str, str]]:
    from promptc.models.aliases import alias_names, resolve_model

    for alias in alias_names(project.settings):
        try:
            found = resolve_model(alias, project.settings)
        except InputError as error:
            yield alias, f"fault: {error.faults[0].message}"
        else:
            yield alias, f"{found.model or 'none'} ({found.why})"


def _setup(project: "Project") -> Iterator[tuple[str, str]]:
    from importlib.metadata import version

    from promptc import local
    from promptc.settings import user_config_path
    from promptc.tools.safety import has_checker
    from promptc.warm.control import describe

    root, settings = project.workspace.root, project.settings
    yield "promptc", f"{version('promptc')} on Python {sys.version.split()[0]}, with litellm {version('litellm')}"
    yield "workspace", f"{root} (specs: {len(project.library.own_paths)})"
    for name, path in (
        (".env", root / ".env"),
        ("configuration", root / "promptc.yaml"),
        ("your configuration", user_config_path()),
    ):
        yield name, f"{path}{'' if path.is_file() else ' (not there)'}"
    yield "approved hosts", ", ".join(settings.user_option("approvedHosts", ())) or "none"
    yield "embedded model", local.describe("default") if local.available() else "the `local` extra is not installed"
    yield "git", shutil.which("git") or "not found"
    yield "sandbox", next(filter(None, map(shutil.which, ("bwrap", "docker", "podman"))), "none; install bubblewrap")
    yield "safety checker", "set up" if has_checker(settings) else "none"
    yield "warm process", describe()
