"""The pinned peers, each installed on first use in a folder of its own outside the repository."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.job import BenchmarkError


@dataclass(frozen=True)
class Peer:
    installer: str
    package: str
    undeclared: tuple[str, ...] = ()
    """Packages that it imports without depending on them."""


PEERS = {
    "prompty-0.1.50": Peer("uv", "prompty==0.1.50", ("typing-extensions",)),
    "prompty-2.1": Peer("uv", "prompty[jinja2,openai]==2.1.0"),
    "llm": Peer("uv", "llm==0.36"),
    "dotpromptz": Peer("uv", "dotpromptz==0.2.0"),
    "genaiscript": Peer("npm", "genaiscript@2.5.1"),
    "promptfoo": Peer("npm", "promptfoo@0.126.0"),
    "node": Peer("npm", "node@22.24.0"),
}


def programs(name: str) -> list[Path]:
    """The folders to put on a peer's PATH, its own first."""
    peer = PEERS[name]
    folder = user_cache_path("promptc-benchmarks") / name
    others = programs("node") if peer.installer == "npm" and name != "node" else []
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != peer.package:
        print(f"Installing {peer.package} in {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        if peer.installer == "uv":
            _run(["uv", "venv", "--python", sys.executable, str(folder)], others)
            install = ["uv", "pip", "install", "--compile-bytecode", "--python", str(folder)]
            _run([*install, peer.package, *peer.undeclared], others)
        else:
            # Install scripts fetch programs from outside the registry. Only Node's own is needed, and it stays within.
            flags = [
                "--no-audit",
                "--no-fund",
                "--no-update-notifier",
                f"--ignore-scripts={str(name != 'node').lower()}",
            ]
            _run(["npm", "install", *flags, "--prefix", str(folder), peer.package], others)
        stamp.write_text(peer.package)
    return [folder / ("bin" if peer.installer == "uv" else "node_modules/.bin"), *others]


def _run(command: list[str], first: list[Path]) -> None:
    if shutil.which(command[0]) is None:
        raise BenchmarkError(f"installing this peer needs {command[0]}")
    path = os.pathsep.join([*map(str, first), os.environ["PATH"]])
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PATH": path})
    if done.returncode:
        raise BenchmarkError(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
