"""What shapes a request besides the spec, kept in a recording so that a replay is the same on any machine."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from promptc.compiler.scope import Project
from promptc.errors import InputError
from promptc.executor.recordings import Recording, Replay
from promptc.models.aliases import alias_names, resolve_model
from promptc.models.catalog import model_info
from promptc.settings import Settings
from promptc.workspace import File, Workspace

_OPTIONS = ("toolResultTokens", "toolTimeout", "redactSecrets")


def take_pins(settings: Settings, source: str, models: Collection[str], concurrency: int) -> dict[str, Any]:
    """`source` is the spec's text, and `models` are those that were asked."""
    from promptc.tools.azure_safety import ENDPOINT

    aliases = {}
    for alias in alias_names(settings):
        with suppress(InputError):
            aliases[alias] = resolve_model(alias, settings).model
    named = [value for value in settings.references(source) if any(value.text in model for model in models)]
    variables = {value.name: value.text for value in named if settings.scrub(value.text) == value.text}
    if settings.find(ENDPOINT):
        # A replay must know that there were safety checks, but not where.
        variables[ENDPOINT] = "(set)"
    return {
        "aliases": {alias: model for alias, model in aliases.items() if model},
        "variables": variables,
        "models": {model: vars(model_info(model, settings)) for model in sorted(models)},
        "options": {key: settings.option(key) for key in _OPTIONS if settings.option(key) is not None},
        "concurrency": concurrency,
    }


def pinned_project(project: Project, pins: Mapping[str, Any]) -> Project:
    """Its settings hold no key and none of this machine's choices."""
    settings = Settings(project.settings.root, dict(pins["variables"]), pinned_models=pins["models"])
    vars(settings).update(
        dotenv={},
        workspace_config={**project.settings.workspace_config, "models": pins["aliases"]},
        user_config=pins["options"],
    )
    workspace = Workspace(project.workspace.root, settings.option("redactSecrets", True))
    return replace(project, workspace=workspace, settings=settings, setups={})


class PinnedGit:
    """Git as templates see it. The branch, the log and the diff of a repository differ in each checkout."""

    def __init__(self, tape: Recording | Replay, workspace: Workspace, git: Any) -> None:
        self._tape, self._workspace, self._git = tape, workspace, git

    def files(self, *given: Any) -> list[File]:
        paths = self._tape.at_once("git files", {"given": given}, lambda: [f.path for f in self._git.files(*given)])
        return [self._workspace.read(path) for path in paths]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def ask(*given: Any, **named: Any) -> Any:
            arguments = {"given": given, **named}
            return self._tape.at_once(f"git {name}", arguments, lambda: getattr(self._git, name)(*given, **named))

        return ask
