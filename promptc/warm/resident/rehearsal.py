"""Goes through the motions of `compile` and `run` on a made-up spec, with no model and no network."""

import asyncio
import os
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

_SPECS = {
    "ask.genai.yaml": "model: openai:gpt-4o\nparameters: {topic: rain}\nprompt: |\n  Write about {{ topic }}.\n",
    "say.genai.yaml": "parameters: {topic: rain}\ntext: '{{ topic }}'\n",
}


def rehearse(folder: int, until: Callable[[], bool] = bool) -> None:
    """Works in a workspace of its own inside `folder`, and breaks off as soon as `until` is true."""
    if until():
        return
    from promptc.cli.app import run_command

    steps: list[Callable[[], object]] = [
        lambda: run_command(["compile", "ask", "--var", "topic=snow", "--format", "messages"]),
        lambda: run_command(["run", "say"]),
        lambda: asyncio.run(_mock_call(Path.cwd())),
        lambda: run_command(["compile", "ask"]),
    ]
    with tempfile.TemporaryDirectory(dir=f"/proc/self/fd/{folder}") as workspace, chdir(workspace):
        # These keep the search for a workspace and for the user's configuration from leaving the folder.
        Path(".git").mkdir()
        os.environ["XDG_CONFIG_HOME"] = str(Path.cwd())
        try:
            for name, text in _SPECS.items():
                Path(name).write_text(text, encoding="utf-8")
            for step in steps:
                if not until():
                    step()
        finally:
            del os.environ["XDG_CONFIG_HOME"]


async def _mock_call(workspace: Path) -> None:
    from promptc.models.arguments import call_arguments
    from promptc.models.attempt import attempt
    from promptc.models.route import find_route
    from promptc.request import Request
    from promptc.settings import Settings

    # Nothing can listen on port 0.
    settings = Settings.load(workspace, {**os.environ, "OPENAI_BASE_URL": "http://127.0.0.1:0/v1"})
    request = Request("openai:gpt-4o", [{"role": "user", "content": "Hello"}])
    route = find_route(request, settings)
    await attempt(request, route, {**call_arguments(request, route), "mock_response": "Hello"}, 10, None)
