import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from promptc.errors import RefusedError, RunError
from promptc.workspace import Workspace
from promptc.workspace.writes import LAST, PENDING, recover, undo
from promptc.workspace.writes.disk import digest
from promptc.workspace.writes.transaction import Change, write_files

OLD = {"a.txt": b"old a", "b.txt": b"old b"}
NEW = {"a.txt": b"new a", "b.txt": b"new b", "deep/er/c.txt": b"new c"}
NEW_TREE = NEW | {"deep": None, "deep/er": None}
CHANGES = [Change(path, digest(OLD.get(path)), content) for path, content in NEW.items()]
STEPS = ("fsync", "mkdir", "replace", "rename", "unlink", "rmdir", "chmod")

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


def fresh(folder):
    folder.mkdir()
    for path, content in OLD.items():
        (folder / path).write_bytes(content)
    return Workspace(folder)


@pytest.fixture
def workspace(tmp_path):
    return fresh(tmp_path / "work")


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


def tree(workspace):
    paths = {workspace.relative(path): path for path in workspace.root.rglob("*")}
    return {
        name: path.read_bytes() if path.is_file() else None
        for name, path in paths.items()
        if name.split("/")[0] not in (".promptc", ".git")
    }


def write(workspace, rejected=tuple):
    write_files(workspace, CHANGES, print, rejected)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def before_each_step(patch, act, names=STEPS):
    count = itertools.count()
    for name in names:
        real = getattr(os, name)

        def step(*arguments, real=real, **options):
            act(next(count))
            return real(*arguments, **options)

        patch.setattr(os, name, step)


def killed(action, workspace, at=None):
    """Runs the action in a process that is killed before its step number `at`. False if it ended first."""
    if not (child := os.fork()):
        try:
            before_each_step(pytest.MonkeyPatch(), lambda step: step == at and die())
            action(workspace)
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def die_in_check(workspace):
    write(workspace, die)


@forks
@pytest.mark.parametrize("action", [write, undo])
def test_a_kill_at_any_step_ends_all_old_or_all_new_and_recovery_says_which(tmp_path, action):
    start, goal = (OLD, NEW_TREE) if action is write else (NEW_TREE, OLD)
    outcomes = set()
    for step in itertools.count():
        workspace = fresh(tmp_path / str(step))
        if action is undo:
            write(workspace)
        if not killed(action, workspace, step):
            break
        outcome = (recover(workspace) or "silent").split()[0]
        outcomes.add(outcome)
        assert tree(workspace) in {"finished": [goal], "rolled": [start], "silent": [start, goal]}[outcome]
        assert recover(workspace) is None
        undo(workspace)
        assert tree(workspace) == OLD
    assert outcomes == {"silent", "rolled", "finished"}


@forks
def test_a_kill_during_checks_is_rolled_back_even_if_recovery_is_killed_too(tmp_path):
    for step in itertools.count():
        workspace = fresh(tmp_path / str(step))
        assert killed(die_in_check, workspace)
        assert tree(workspace) == NEW_TREE
        interrupted = killed(recover, workspace, step)
        recover(workspace)
        assert tree(workspace) == OLD
        if not interrupted:
            break


def test_a_disk_that_fills_at_any_step_leaves_the_old_files(tmp_path, monkeypatch):
    for full_from in itertools.count():
        workspace = fresh(tmp_path / str(full_from))

        def fill(step, full_from=full_from):
            if step >= full_from:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            before_each_step(patch, fill, ("fsync", "mkdir"))
            try:
                write(workspace)
                break
            except RunError as error:
                assert "No space left" in str(error)
                assert "no file was changed" in str(error)
        assert tree(workspace) == OLD
    assert full_from > 10
    assert tree(workspace) == NEW_TREE


@forks
def test_recovery_leaves_work_done_since_the_kill_and_keeps_the_old_content(workspace):
    killed(die_in_check, workspace)
    (workspace.root / "a.txt").write_bytes(b"mine")
    message = recover(workspace)
    assert tree(workspace) == OLD | {"a.txt": b"mine"}
    assert (workspace.root / message.split()[-1]).read_bytes() == b"old a"


def test_a_second_run_waits_for_the_first_and_recovery_leaves_it_alone(workspace):
    waiting, refusals = threading.Event(), []

    def second_run():
        try:
            write_files(workspace, CHANGES, lambda _: waiting.set())
        except RefusedError as error:
            refusals.append(str(error))

    second = threading.Thread(target=second_run)

    def during_checks():
        second.start()
        assert waiting.wait(30)
        assert recover(workspace) is None
        return ()

    write(workspace, during_checks)
    second.join()
    assert "changed since it was read" in refusals[0]
    assert tree(workspace) == NEW_TREE


def test_undo_restores_the_last_run_once(workspace):
    assert undo(workspace) == []
    write(workspace)
    assert (undo(workspace), tree(workspace), undo(workspace)) == (list(NEW), OLD, [])


def test_undo_refuses_to_overwrite_work_done_since(workspace):
    write(workspace)
    (workspace.root / "b.txt").write_bytes(b"mine")
    with pytest.raises(RefusedError, match=r"b\.txt: changed since"):
        undo(workspace)
    assert tree(workspace) == NEW_TREE | {"b.txt": b"mine"}


def test_undo_keeps_a_folder_that_holds_something_else(workspace):
    write(workspace)
    (workspace.root / "deep/mine.txt").write_bytes(b"mine")
    undo(workspace)
    assert tree(workspace) == OLD | {"deep": None, "deep/mine.txt": b"mine"}


def test_undo_works_after_the_workspace_is_renamed(workspace, tmp_path):
    write(workspace)
    assert undo(Workspace(workspace.root.rename(tmp_path / "moved"))) == list(NEW)


@forks
def test_a_journal_that_came_with_a_copy_of_the_repository_writes_nothing(workspace, tmp_path):
    write(workspace)
    clone = Workspace(shutil.copytree(workspace.root, tmp_path / "clone"))
    with pytest.raises(RefusedError, match="not written in this workspace"):
        undo(clone)
    undo(workspace)
    killed(die_in_check, workspace)
    shutil.copytree(workspace.root / PENDING, clone.root / PENDING)
    assert "ignored" in recover(clone)
    assert tree(clone) == NEW_TREE


@pytest.mark.parametrize("link", [".promptc", ".promptc/writes", ".promptc/writes/lock", ".promptc/writes/.gitignore"])
def test_the_journal_is_never_written_through_a_link(workspace, tmp_path, link):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (workspace.root / link).parent.mkdir(parents=True, exist_ok=True)
    (workspace.root / link).symlink_to(elsewhere / "file" if link.count("/") == 2 else elsewhere)
    with pytest.raises(RefusedError, match="link"):
        write(workspace)
    assert (tree(workspace), list(elsewhere.iterdir())) == (OLD, [])


def test_a_journal_of_another_version_is_named_as_such(workspace):
    write(workspace)
    record = workspace.root / LAST / "done.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"version": 99}))
    with pytest.raises(RunError, match="version 99"):
        undo(workspace)


def test_the_journal_does_not_show_in_git_status(workspace):
    subprocess.run(["git", "init", "-q"], cwd=workspace.root, check=True)
    write(workspace)
    status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=workspace.root, text=True)
    assert [line[3:] for line in status.splitlines()] == list(NEW)


def test_recovery_with_nothing_to_do_imports_nothing_more(workspace):
    code = (
        "import sys; from promptc.workspace import Workspace, writes;"
        "known = set(sys.modules); print(writes.recover(Workspace(sys.argv[1])), set(sys.modules) - known)"
    )
    output = subprocess.check_output([sys.executable, "-c", code, workspace.root], cwd=Path(__file__).parents[3])
    assert output.split() == [b"None", b"set()"]
