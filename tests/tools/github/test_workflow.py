import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "github-actions.md"


def lint(workflow):
    if not shutil.which("actionlint"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("actionlint is not on PATH")
    return subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, text=True, check=False)


def test_the_workflow_in_the_manual_passes_actionlint():
    [workflow] = re.findall(r"^```yaml\n(.*?)^```", PAGE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    result = lint(workflow)
    assert result.returncode == 0, result.stdout
    assert lint(workflow.replace("github.base_ref", "github.base_reff")).returncode == 1
