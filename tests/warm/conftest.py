import sys

import pytest

from tests.support.warm import Warm

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture(scope="session")
def installation():
    with Warm() as warm:
        yield warm


@pytest.fixture
def warm(installation, folder):
    """A warm process that is ready. It is shared between tests, and started anew when one has ended it."""
    installation.start()
    return installation


@pytest.fixture
def probe(folder):
    """Writes the spec `probe`, which runs the body of a Python function."""

    def write(body):
        lines = "".join(f"    {line}\n" for line in body.split("\n"))
        code = f"import os, sys, time\nfrom pathlib import Path\n\ndef probe():\n{lines}"
        folder.write({"probe.genai.yaml": "python: probe.py:probe", "probe.py": code})

    return write
