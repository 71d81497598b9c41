"""Hard inputs, read in a process that is held to 1 GB of memory."""

import json
import subprocess
import sys

import pytest

from tests.support.sample_files import pdf, picture, write

READER = """
import json, os, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from pathlib import Path
from promptc.errors import InputError
from promptc.workspace import Workspace

def outcome(read):
    try:
        return read()
    except InputError as error:
        return str(error)

workspace = Workspace(Path.cwd())
found = {name: outcome(lambda: workspace.read(name).content) for name in sys.argv[1:]}
found |= {keep: outcome(lambda: workspace.read("huge.log").excerpt(12, keep)[0]) for keep in ("head", "tail")}

# Root may read anything, so become another user; the folders above are closed to that user, hence the relative path.
from promptc.workspace import File
if os.getuid() == 0:
    os.setuid(65534)
found["locked"] = outcome(lambda: File("locked.txt", "locked.txt").content)
print(json.dumps(found))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and an enforced memory cap")
def test_each_hard_input_gets_a_clear_message(tmp_path):
    text = b"a line\n" * 10_000
    write(tmp_path, {"corrupt.pdf": pdf("Tides")[:60], "scanned.pdf": picture((50, 50), "PDF"), "locked.txt": "x"})
    for name, ends in {"huge.log": text, "huge.pdf": text, "zeros.txt": b"\0"}.items():
        with (tmp_path / name).open("wb") as file:
            file.write(ends)
            file.seek(2**31)
            file.write(ends)
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "locked.txt").chmod(0)
    tmp_path.chmod(0o755)
    names = ["huge.log", "huge.pdf", "zeros.txt", "corrupt.pdf", "scanned.pdf", "loop"]
    run = subprocess.run([sys.executable, "-c", READER, *names], cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr == ""
    assert {name: message.split("\n  ")[0] for name, message in json.loads(run.stdout).items()} == {
        "huge.log": "huge.log: too large to read whole; the limit is 64 MB",
        "huge.pdf": "huge.pdf: too large to read whole; the limit is 64 MB",
        "zeros.txt": "zeros.txt: binary, or not UTF-8 text (2,147,483,649 bytes)",
        "corrupt.pdf": "corrupt.pdf: cannot be read as a PDF: it is corrupt, or not a PDF",
        "scanned.pdf": "scanned.pdf: the PDF has no text; it is probably scanned",
        "loop": "loop: cannot be read: Too many levels of symbolic links",
        "head": "a line\na lin",
        "tail": "line\na line\n",
        "locked": "locked.txt: cannot be read: Permission denied",
    }
