"""The pytest plug-in. Every pytest run loads it, so it imports nothing more until it meets a spec."""

from pathlib import Path

import pytest

_SUFFIXES = (".genai.yaml", ".genai.yml", ".prompty")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("promptc").addoption(
        "--promptc",
        choices=("auto", "replay", "live", "off"),
        default="auto",
        help="How the tests in promptc specs run. auto: a spec with a recording is replayed, any other asks its model.",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(_SUFFIXES) or parent.config.getoption("promptc") == "off":
        return None
    from promptc.evals.pytest_items import SpecFile

    return SpecFile.from_parent(parent, path=file_path)
