"""These run the real bubblewrap. The first run installs pandas and matplotlib into pytest's cache."""

import asyncio
import json
import socket
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from promptc.errors import InputError, RunError
from promptc.tools.sandbox import interpreter
from promptc.tools.sandbox.interpreter import copy_files, read_file, run
from tests.support.tool_context import Context, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")

FILES = {
    "data/sales.csv": "item,n\na,2\nb,40\n",
    "data/raw/x.bin": b"\0\xff",
    "data/.env": "A=hush",
    "../far.txt": "far",
}


@pytest.fixture
def context(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setattr(interpreter, "user_cache_path", lambda _: pytestconfig.rootpath / ".pytest_cache/promptc")
    write_files(tmp_path / "w", FILES)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return Context(tmp_path / "w")


def test_a_table_is_copied_in_analysed_plotted_and_read_back(context, tmp_path):
    program = """
import pandas, matplotlib.pyplot as plt
table = pandas.read_csv("in/sales.csv")
table.plot()
plt.savefig("plot.png")
open("total.txt", "w").write(f"Σ {table.n.sum()}")
"""

    async def analyse(context):
        calls = copy_files(context, "data/sales.csv", "in"), run(context, program), read_file(context, "total.txt")
        copied, printed, total = await asyncio.gather(*calls)
        assert (copied, total) == (["in/sales.csv"], "Σ 42")
        assert "printed nothing" in printed
        with pytest.raises(InputError, match="binary file"):
            await read_file(context, "/workspace/plot.png")

    context.run(analyse)
    assert list((tmp_path / "temporary").iterdir()) == []
    with pytest.raises(RunError, match=r"no file 'total\.txt'"):
        context.run(read_file, "total.txt")


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("data", ["data/sales.csv", "data/raw/x.bin"]),
        ("./data/**/*", ["sales.csv", "raw/x.bin"]),
        ("**/*.bin", ["data/raw/x.bin"]),
    ],
)
def test_folders_and_globs_are_copied_without_protected_files(context, source, names):
    assert context.run(copy_files, source) == names


@pytest.mark.parametrize("arguments", [("data/.env",), ("../far.txt",), ("../*",), ("data", "../up"), ("data", "/etc")])
def test_a_copy_stays_inside_both_folders(context, arguments):
    with pytest.raises(InputError, match=r"protected|outside"):
        context.run(copy_files, *arguments)


def test_the_program_sees_no_file_or_variable_of_the_user(context, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "hush")
    outside = [str(path) for path in (tmp_path / "far.txt", tmp_path / "w/data/sales.csv", Path.home(), Path(__file__))]
    assert all(Path(path).exists() for path in outside)
    program = f"import os, json; print(json.dumps([[p for p in {outside} if os.path.exists(p)], dict(os.environ)]))"
    visible, environment = json.loads(context.run(run, program))
    assert visible == []
    assert "PRIVATE" not in environment


def test_the_program_cannot_reach_a_listener_on_loopback(context):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.create_connection(listener.getsockname()).close()
        with pytest.raises(RunError, match="ConnectionRefusedError"):
            context.run(run, f"import socket; socket.create_connection({listener.getsockname()})")


def test_the_shared_libraries_cannot_be_changed(context):
    with pytest.raises(RunError, match="Read-only file system"):
        context.run(run, "open('/opt/packages/made.txt', 'w')")


def test_a_link_left_behind_leads_nowhere(context, tmp_path):
    mode = tmp_path.stat().st_mode

    async def follow(context):
        await run(context, f"import os; os.symlink({str(tmp_path)!r}, 'out')")
        with pytest.raises(RunError, match="no file"):
            await read_file(context, "out/far.txt")
        with pytest.raises(RunError):
            await copy_files(context, "data/sales.csv", "out")

    context.run(follow)
    assert not (tmp_path / "sales.csv").exists()
    assert ((tmp_path / "far.txt").read_text(), tmp_path.stat().st_mode) == ("far", mode)


SLEEP = "\nimport time; time.sleep(50)"


@pytest.mark.parametrize(
    ("limits", "program", "cause"),
    [
        ({}, "print('so far'); 1 / 0", r"(?s)exit code 1\nso far.*line 1.*ZeroDivisionError"),
        ({"seconds": 1}, SLEEP, "time limit of 1 s"),
        ({}, "bytearray(3 << 30)", "MemoryError"),
        ({"memory": 100 << 20}, "import os; os.fork(); os.fork(); x = b'x' * (40 << 20)" + SLEEP, "memory limit"),
        ({"processes": 4}, "import os; os.fork(); os.fork(); os.fork()" + SLEEP, "limit of 4 processes"),
        ({"disk": 1 << 20}, "for n in 'abc': open(n, 'wb').write(bytes(500_000))" + SLEEP, "disk limit"),
        ({}, "while True: print('x' * 9999)", "4 MB of output"),
    ],
)
def test_a_failure_names_its_cause(context, monkeypatch, limits, program, cause):
    monkeypatch.setattr(interpreter, "LIMITS", replace(interpreter.LIMITS, **limits))
    with pytest.raises(RunError, match=cause):
        context.run(run, program)


def test_a_cancelled_program_ends_and_the_folder_lasts(context):
    async def cancel(context):
        await run(context, "open('beat', 'w')")
        with pytest.raises(TimeoutError):
            beating = "import time\nwhile True: open('beat', 'a').write('.'); time.sleep(0.005)"
            await asyncio.wait_for(run(context, beating), 0.5)
        assert await read_file(context, "beat") == await read_file(context, "beat")

    context.run(cancel)


def test_without_a_sandbox_nothing_runs_and_the_user_is_told(context, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RunError, match="install bubblewrap"):
        context.run(run, "print(1)")
    assert "install bubblewrap" in context.notes[0]


def test_a_copy_has_the_same_bytes_and_replaces_an_earlier_one(context):
    large = bytes(range(256)) * 10_000
    write_files(context.workspace.root, {"a.bin": large, "b.bin": b""})

    async def copy(context):
        await copy_files(context, "*.bin")
        await copy_files(context, "a.bin")
        return await run(
            context, "print(open('a.bin', 'rb').read() == bytes(range(256)) * 10_000, open('b.bin').read())"
        )

    assert context.run(copy) == "True \n"
