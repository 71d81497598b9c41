import io
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from promptc.errors import InputError
from promptc.workspace import Workspace
from tests.support.sample_files import git, picture, write


@pytest.fixture
def workspace(tmp_path):
    names = ["b.md", "a.md", ".env", "build/x.md", "docs/z.md", "docs/draft.md", "docs/deep/c.md", "app/[id].tsx"]
    write(tmp_path / "in", dict.fromkeys([*names, "app/i.tsx"], "text"))
    write(tmp_path / "in", {".gitignore": "\ufeffbuild/\r\n", "docs/.gitignore": "draft.md\n"})
    return Workspace(tmp_path / "in")


def named(workspace, *arguments, base=""):
    return [file.path for file in workspace.inputs(arguments, workspace.root / base)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["**/*.md"], ["a.md", "b.md", "docs/z.md", "docs/deep/c.md"]),
        (["b.md", "*.md"], ["b.md", "a.md"]),
        (["docs", "!**/.gitignore", "!docs/deep"], ["docs/z.md"]),
        (["a.md", "b.md", "!a.md"], ["b.md"]),
        (["build/x.md"], ["build/x.md"]),
        (["app/[id].tsx"], ["app/[id].tsx"]),
        (["app", "!app/[id].tsx"], ["app/i.tsx"]),
        (["{docs/z,a}.md"], ["a.md", "docs/z.md"]),
        (["docs\\*.md"], ["docs/z.md"]),
    ],
)
def test_arguments_name_files_in_a_stable_order(workspace, arguments, expected):
    assert named(workspace, *arguments) == expected
    assert [file.path for file in workspace.glob(arguments)] == expected


def test_arguments_are_relative_to_the_current_folder(workspace):
    assert named(workspace, "*.md", "../*.md", "!../b.md", base="docs") == ["docs/z.md", "a.md"]
    assert named(workspace, f"{workspace.root}/docs/*.md") == ["docs/z.md"]


def test_every_argument_that_finds_nothing_is_named(workspace):
    with pytest.raises(InputError, match=r"(?s)\*\.nothing.*gone\.md: no such file.*build/\*.*\.env: protected"):
        named(workspace, "*.nothing", "a.md", "gone.md", "build/*", ".env")
    assert workspace.glob(["*.nothing", "gone.md", ".e*"]) == []


def test_only_a_file_named_on_the_command_line_may_lie_outside(workspace):
    write(workspace.root.parent, {"far.txt": "far", ".env": "A=1"})
    assert workspace.inputs(["../far.txt"], workspace.root)[0].content == "far"
    for pattern in ["../far.txt", "../*.txt"]:
        with pytest.raises(InputError, match="outside"):
            workspace.glob(pattern)
    with pytest.raises(InputError, match="protected"):
        named(workspace, "../.env")


def test_a_dash_reads_standard_input(workspace, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\ufeffå\r\n".encode())))
    (file,) = workspace.inputs(["-"], workspace.root)
    assert (file.path, file.content, file.location) == ("stdin", "å\n", None)


def test_a_pipe_from_the_shell_is_read(workspace):
    reader, writer = os.pipe()
    os.write(writer, b"piped")
    os.close(writer)
    assert workspace.inputs([f"/dev/fd/{reader}"], workspace.root)[0].content == "piped"
    os.close(reader)


def test_binaries_and_bad_links_are_skipped_with_a_note(tmp_path):
    write(tmp_path, {"far": "far", "in/a.txt": "a", "in/b.bin": b"\0\1", "in/c.png": picture((2, 2)), "in/.env": "A"})
    links = {"loop": "loop", "up": ".", "far": "../far", "env": ".env", "near": "a.txt"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)
    os.mkfifo(tmp_path / "in/pipe")
    notes = []
    assert [file.path for file in Workspace(tmp_path / "in").glob("**", notes.append)] == ["a.txt", "near"]
    assert sorted(note.split(":")[0] for note in notes) == ["b.bin", "c.png", "env", "far", "loop", "pipe", "up"]


def test_images_stay_when_they_are_what_was_asked_for(tmp_path):
    write(tmp_path, {"a.md": "a", "b.png": picture((2, 2)), "shots/c.png": picture((2, 2))})
    assert named(Workspace(tmp_path), "*.{md,png}", "shots") == ["a.md", "b.png", "shots/c.png"]


def test_ignored_and_unwanted_folders_are_never_entered(workspace, monkeypatch):
    entered, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: entered.append(workspace.relative(path)) or scandir(path))
    assert list(workspace.walk((".tsx",))) == ["app/[id].tsx", "app/i.tsx"]
    assert entered == [".", "app", "docs", "docs/deep"]
    entered.clear()
    workspace.glob("docs/*.md")
    assert entered == [".", "docs"]


LINES = [
    "*",
    "*/",
    "a",
    "a/",
    "/a",
    "b/",
    "*.x",
    "a/*",
    "a/**",
    "**/b",
    "a/**/f.x",
    "b/f.x",
    "a/*/",
    "g",
    "[ab]",
    "**/",
]
IGNORE_FILES = st.lists(st.sampled_from(LINES + [f"!{line}" for line in LINES]), max_size=4)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(IGNORE_FILES, IGNORE_FILES)
@example(["b/"], ["!b/"])
@example(["a/**", "!a/f.x"], [])
@example(["*", "!*/", "!*.x"], [])
def test_the_walk_ignores_just_what_git_does(outer, inner):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write(root, {f"{a}{b}{name}": "" for a in ("", "a/", "b/") for b in ("", "a/", "b/") for name in ("f.x", "g")})
        write(root, {".gitignore": "\n".join(outer), "a/.gitignore": "\n".join(inner)})
        git(root, "init", "-q", "--template=")
        listed = git(root, "ls-files", "--others", "--exclude-per-directory=.gitignore").splitlines()
        assert sorted(Workspace(root).walk()) == listed
