"""The reference MCP servers from npm."""

import os
import shutil
from pathlib import Path

import pytest


def server_script(name):
    script = Path(__file__).parents[1] / f"tools/node_modules/@modelcontextprotocol/server-{name}/dist/index.js"
    if not (script.exists() and shutil.which("node")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Node.js, and `npm ci` in tests/tools")
    return str(script)
