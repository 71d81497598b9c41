import hashlib

import pytest

from promptc.errors import InputError
from promptc.plan import SeenFile
from promptc.tools import fs
from tests.support.tool_context import Context, write_files

NOTES = "\ufeffone\r\ntwo\x0cmore\r\nthree\r\n"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


@pytest.fixture
def context(tmp_path):
    files = {"notes.md": NOTES, "src/a.py": f"key = '{TOKEN}'\nx = 1", ".env": "two=hush\n", "empty.txt": ""}
    write_files(tmp_path / "w", files | {"../far.txt": "two\n", ".gitignore": "out/\n", "out/b.py": "two\n"})
    (tmp_path / "w/link.txt").symlink_to("../far.txt")
    return Context(tmp_path / "w")


@pytest.mark.parametrize(
    ("start", "end", "text", "whole"),
    [
        (None, None, "one\ntwo\x0cmore\nthree\n", True),
        (1, 99, "one\ntwo\x0cmore\nthree\n", True),
        (2, 2, "two\x0cmore\n", False),
        (3.0, None, "three\n", False),
        (None, 1, "one\n", False),
    ],
)
def test_lines_count_from_one_and_only_all_of_them_are_a_whole_read(context, start, end, text, whole):
    assert fs.read_file(context, "./notes.md", start, end) == text
    assert context.seen == [SeenFile("notes.md", hashlib.sha256(NOTES.encode()).hexdigest(), whole)]


def test_a_redacted_file_was_not_seen_whole(context):
    assert TOKEN not in fs.read_file(context, "src/a.py")
    assert not context.seen[0].whole
    assert context.notes == ["src/a.py:1: redacted a credential"]


@pytest.mark.parametrize(("start", "end", "cause"), [(4, None, "has 3 lines"), (0, 1, "from 1"), (3, 2, "before")])
def test_a_range_without_lines_is_an_error(context, start, end, cause):
    with pytest.raises(InputError, match=cause):
        fs.read_file(context, "notes.md", start, end)


@pytest.mark.parametrize("name", [".env", "../far.txt", "link.txt"])
@pytest.mark.parametrize("tool", [fs.read_file, fs.find_files, lambda c, name: fs.diff_files(c, "notes.md", name)])
def test_protected_and_outside_files_are_refused(context, tool, name):
    with pytest.raises(InputError, match=r"protected|outside the workspace"):
        tool(context, name)


def test_a_search_skips_ignored_protected_and_outside_files(context):
    assert fs.find_files(context, "**/*.py") == ["src/a.py"]
    assert fs.find_files(context, "**/*", "two|more") == [{"path": "notes.md", "line": 2, "content": "two\x0cmore"}]
    assert [file.whole for file in context.seen] == [False]


def test_a_match_in_a_long_line_is_shown_with_what_is_around_it(context):
    write_files(context.workspace.root, {"min.js": "a" * 5000 + "needle" + "b" * 5000})
    (found,) = fs.find_files(context, "*.js", "needle")
    assert "aneedleb" in found["content"]
    assert len(found["content"]) == 300


def test_a_diff_is_unified_and_marks_a_missing_line_end(context):
    write_files(context.workspace.root, {"a": "x\ny\n", "b": "x\nz", "c": "x\r\ny\r\n"})
    expected = "--- a\n+++ b\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n\\ No newline at end of file\n"
    assert fs.diff_files(context, "a", "b") == expected
    assert fs.diff_files(context, "a", "a") == "The files are the same."
    assert "line ends" in fs.diff_files(context, "a", "c")
