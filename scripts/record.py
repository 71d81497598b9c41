"""Records the tests of the examples and the jobs: `python -m scripts.record [ID...]`, from the repository's root.

The embedded model's answers are kept where they pass a spec's tests. Otherwise the answers come from
scripted_answers.yaml, and the recording says so.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.github_server import GitHubServer
from tests.support.loopback import Answer, Loopback
from tests.support.model_server import ModelServer

ROOT = Path(__file__).parent.parent
SPECS = [*ROOT.glob("examples/*.genai.yaml"), *ROOT.glob("examples/*.prompty"), *ROOT.glob("specs/jobs/*.genai.yaml")]
ALIASES = ("LARGE", "SMALL", "VISION")
SECONDS = 60
"""A small model can run on for minutes."""
PAGE = {"title": "Australia", "url": "https://example.com/australia", "content": "Australia's capital is Canberra."}


def fill(github):
    github.add_issue("Crash on start", "The app stops with a KeyError as soon as I open it.", html_url=None)
    github.add_issue("How do I change the port?", "Is there a setting for it?", html_url=None)
    github.add_run("2026-01-01T00:00:00Z", {"test": ("success", "Installed pyyaml 6.0\n12 passed\n")})
    github.add_run("2026-01-02T00:00:00Z", {"test": ("failure", "ModuleNotFoundError: No module named 'yaml'\n")})


def record(spec, model, environ, *options):
    models = {f"PROMPTC_MODEL_{alias}": model for alias in ALIASES}
    command = [sys.executable, "-m", "promptc", "test", str(spec), "--record", "--quiet", *options]
    try:
        return subprocess.run(command, cwd=ROOT, env=environ | models, check=False, timeout=SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        print(f"{spec.name}: no answer from {model} in {SECONDS} s", flush=True)
        return False


def main(wanted):
    scripts = yaml.safe_load((ROOT / "scripts/scripted_answers.yaml").read_text("utf-8"))
    own = {name: value for name, value in os.environ.items() if not name.startswith(("PROMPTC_", "TAVILY_", "BRAVE_"))}
    failed = False
    search = Loopback(lambda _: Answer({"results": [PAGE]}))
    with GitHubServer() as github, search, tempfile.TemporaryDirectory() as config:
        fill(github)
        environ = (
            own | github.environ | {"SEARXNG_API_BASE": search.url, "XDG_CONFIG_HOME": config, "PROMPTC_WARM": "0"}
        )
        for spec in sorted(SPECS):
            name = spec.name.partition(".")[0]
            if wanted and name not in wanted:
                continue
            outcome = "the embedded model" if record(spec, "local:default", environ) else None
            if not outcome and name in scripts:
                with ModelServer(scripts[name]) as server:
                    passed = record(spec, "openai:scripted", environ | server.environ, "--scripted")
                outcome = "scripted answers" if passed else None
            print(f"{name}: {outcome or 'FAILED'}", flush=True)
            failed = failed or not outcome
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
