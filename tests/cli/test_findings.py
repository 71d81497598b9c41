import pytest

from promptc.answers.annotations import Annotation
from promptc.cli.findings import show_findings
from promptc.workspace import Workspace


def test_a_finding_is_shown_with_its_source_lines(tmp_path, capsys):
    (tmp_path / "a.py").write_bytes(b"one\r\ntwo\r\nthree\r\n")
    show_findings([Annotation("error", "a.py", 2, 9, "[red]bad\x1b[2J\nreally")], Workspace(tmp_path))
    assert capsys.readouterr() == ("", "a.py:2: error: [red]bad\\x1b[2J\n  | really\n  2 | two\n  3 | three\n")


@pytest.mark.parametrize("path", [".env", "../outside.txt", "link.txt", "absent.txt", "."])
def test_no_line_is_shown_from_a_file_that_may_not_be_read(tmp_path, capsys, path):
    (root := tmp_path / "work").mkdir()
    for file in (root / ".env", tmp_path / "outside.txt"):
        file.write_text("private\n")
    (root / "link.txt").symlink_to("../outside.txt")
    show_findings([Annotation("notice", path, 1, 1, "look")], Workspace(root))
    assert capsys.readouterr().err == f"{path}:1: notice: look\n"
