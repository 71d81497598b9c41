import hashlib
import os
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from promptc.answers.edits import read_edits
from promptc.errors import RefusedError
from promptc.executor import edit_checks
from promptc.executor.edits import Write, apply_edits, plan_edits
from promptc.plan import SeenFile
from promptc.workspace import Workspace
from promptc.workspace.writes import undo


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/a.py").write_bytes(b"x = 1\ny = 2\n")
    return Workspace(tmp_path / "work")


def saw(workspace, path="a.py", whole=True):
    return {path: SeenFile(path, hashlib.sha256((workspace.root / path).read_bytes()).hexdigest(), whole)}


def file(path, text="new\n"):
    return f"FILE {path}:\n```\n{text}```\n"


def plan(workspace, answer="", writes=(), **options):
    options = {"seen": saw(workspace), "allowed": None, "file_schemas": None} | options
    return plan_edits(read_edits(answer), writes, workspace=workspace, **options)


def apply(workspace, answer="", writes=(), **options):
    return apply_edits(plan(workspace, answer, writes, **options), workspace, print)


def content(workspace, path="a.py"):
    return (workspace.root / path).read_bytes()


SEARCH = file("a.py", "<<<<<<< SEARCH\ny = 2\n=======\ny = 5\nw\n>>>>>>> REPLACE\n")


def test_planning_writes_nothing_and_leaves_out_what_does_not_change(workspace):
    (edit,) = plan(workspace, file("./b/c.txt") + file("a.py", "x = 1\ny = 2\n"))
    assert edit.to_json() == {"path": "b/c.txt", "applied": False, "created": True}
    assert edit.diff() == "--- /dev/null\n+++ b/b/c.txt\n@@ -0,0 +1 @@\n+new\n"
    assert [path.name for path in workspace.root.iterdir()] == ["a.py"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"\xef\xbb\xbfx = 1\r\ny = 2\r\n", b"\xef\xbb\xbfx = 1\r\ny = 5\r\nw\r\n"),
        (b"x = 1\ny = 2\r\nz\nq\r\n", b"x = 1\ny = 5\r\nw\r\nz\nq\r\n"),
        (b"x\x0c\r1\ny = 2", b"x\x0c\r1\ny = 5\nw"),
    ],
)
def test_a_file_keeps_its_line_ends_bom_and_mode(workspace, before, after):
    path = workspace.root / "a.py"
    path.write_bytes(before)
    path.chmod(0o751)
    mode = path.stat().st_mode
    apply(workspace, SEARCH)
    assert (content(workspace), path.stat().st_mode) == (after, mode)
    undo(workspace)
    assert (content(workspace), path.stat().st_mode) == (before, mode)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../out.txt", "outside"),
        ("..\\out.txt", "outside"),
        ("C:\\out.txt", "outside"),
        ("c:out.txt", "outside"),
        ("~/out.txt", "outside"),
        ("link/out.txt", "outside"),
        (".env", "protected"),
        (".git/hooks/pre-commit", "protected"),
        ("genaisrc/E.GENAI.yaml", "specs"),
        ("x.prompty", "specs"),
        ("promptc.yaml", "configuration"),
        (".promptc/cache/x.json", "state"),
        ("a.py/b.txt", "not a folder"),
        ("folder", "a folder"),
        ("<path>.txt", "cannot hold"),
        ("a\x1b.txt", "not the name"),
        ("x" * 300 + ".txt", "too long"),
        ("new/" + "x" * 300 + ".txt", "too long"),
        ("latin.txt", "not UTF-8"),
        ("FINE.txt", "letter case"),
        ("fine.txt/x.txt", "as a folder"),
    ],
    ids=lambda text: text[:24],
)
def test_one_unsafe_path_refuses_the_answer(workspace, path, cause):
    (workspace.root / "link").symlink_to(workspace.root.parent)
    (workspace.root / "folder").mkdir()
    (workspace.root / "latin.txt").write_bytes(b"caf\xe9\n")
    with pytest.raises(RefusedError, match=cause):
        plan(workspace, file("fine.txt") + file(path))


def test_edits_globs_apply_to_where_a_link_leads_and_never_open_the_journal(workspace):
    (workspace.root / "a.md").symlink_to("a.py")
    assert len(plan(workspace, file("b.md") + file("s.genai.yaml"), allowed=["*.md", "*.yaml"])) == 2
    with pytest.raises(RefusedError) as refusal:
        plan(workspace, file("a.md") + file("b.txt") + file(".promptc/writes/x.md"), allowed=["**/*.md"])
    assert len(refusal.value.faults) == 3


def test_a_file_seen_in_part_can_be_patched_but_not_replaced(workspace):
    seen = saw(workspace, whole=False)
    assert plan(workspace, SEARCH, seen=seen)
    for answer, writes in [(file("a.py"), []), ("", [Write("a.py", "new")])]:
        with pytest.raises(RefusedError, match="only part"):
            plan(workspace, answer, writes, seen=seen, allowed=["a.py"])


def test_a_file_never_seen_is_replaced_only_when_the_spec_names_it(workspace):
    for allowed in (None, ["*.py"]):
        with pytest.raises(RefusedError, match="never saw"):
            plan(workspace, file("a.py"), seen={}, allowed=allowed)
    assert plan(workspace, file("a.py"), seen={}, allowed=["a.py"])
    assert plan(workspace, writes=[Write("a.py", "report")], seen={})


def test_a_file_that_changed_since_it_was_read_is_refused(workspace):
    seen, edits = saw(workspace), plan(workspace, file("b.txt") + SEARCH)
    (workspace.root / "a.py").write_bytes(b"mine\ny = 2\n")
    with pytest.raises(RefusedError, match="changed since"):
        plan(workspace, SEARCH, seen=seen)
    with pytest.raises(RefusedError, match="changed since"):
        apply_edits(edits, workspace, print)
    assert not (workspace.root / "b.txt").exists()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (file("a.py", "key = '<redacted:token>'\n"), "kept from the model"),
        (file("b.txt", "x\n[... the rest is cut]\n"), "kept from the model"),
        (file("a.py", "x = 9\n# ... rest of the file unchanged ...\n"), "stands in"),
        (file("a.py", "one\n") + file("./a.py", "two\n"), "more than one version"),
        (file("a.py", "\ud800\n"), "not valid text"),
    ],
    ids=ascii,
)
def test_unsafe_content_is_refused(workspace, answer, cause):
    with pytest.raises(RefusedError, match=cause):
        plan(workspace, answer)


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("x.json", "{a: 1}\n", "does not parse"),
        ("x.yaml", "a: [1\n", "does not parse.*line 1"),
        ("conf/x.json", '{"port": "80"}\n', r"\$\.port"),
        ("conf/x.yml", "port: 1\n---\nport: high\n", r"\$\.port"),
    ],
)
def test_data_files_must_parse_and_meet_their_schema(workspace, path, text, cause):
    schemas = {"conf/*": {"properties": {"port": {"type": "integer"}}}}
    assert plan(workspace, file(path, text))
    assert plan(workspace, file("conf/a.yaml", "port: 80\n") + file("b.yaml", "a: !Ref b\n"), file_schemas=schemas)
    with pytest.raises(RefusedError, match=cause):
        plan(workspace, file(path, text), file_schemas=schemas)


def test_several_matches_in_one_file_all_land(workspace):
    (workspace.root / "a.py").write_bytes("\ufeffé TODO one\r\nTODO two TODO six\n".encode())
    writes = [Write(each.path, each.text[5:].upper(), each) for each in workspace.grep(r"TODO \w+", "*.py")]
    apply(workspace, writes=writes[::-1], seen=saw(workspace, whole=False))
    assert content(workspace) == "\ufeffé ONE\r\nTWO SIX\n".encode()
    with pytest.raises(RefusedError, match="changed since"):
        plan(workspace, writes=writes)


def test_writes_that_overlap_are_refused(workspace):
    line, letter = (Write("a.py", "q", workspace.grep(regex, "a.py")[0]) for regex in ("x = 1", "1"))
    for writes in ([line, letter], [line, Write("a.py", "q")], [Write("b", "1"), Write("b", "2")]):
        with pytest.raises(RefusedError, match="overlap"):
            plan(workspace, writes=writes)


def test_a_file_whose_check_fails_is_rolled_back_and_the_others_stay(workspace):
    texts = {"a.py": "x = = 2", "b.py": "x = 2", "new/c.py": "("}
    writes = [Write(path, text, check=(sys.executable, "-S", path)) for path, text in texts.items()]
    with pytest.raises(RefusedError, match=r"(?s)a\.py: rolled back.*SyntaxError") as refusal:
        apply(workspace, writes=writes)
    assert [edit.applied for edit in refusal.value.edits] == [False, True, False]
    assert (content(workspace), content(workspace, "b.py")) == (b"x = 1\ny = 2\n", b"x = 2")
    assert not (workspace.root / "new").exists()
    assert undo(workspace) == ["b.py"]


@pytest.mark.parametrize(
    ("check", "cause"),
    [(("no-such-program",), "could not start"), ((sys.executable, "-Sc", "import time; time.sleep(60)"), "not done")],
)
def test_a_check_that_cannot_finish_has_failed(workspace, monkeypatch, check, cause):
    monkeypatch.setattr(edit_checks, "CHECK_SECONDS", 0.05)
    with pytest.raises(RefusedError, match=cause):
        apply(workspace, writes=[Write("a.py", "new", check=check)])
    assert content(workspace) == b"x = 1\ny = 2\n"


PARTS = ["..", ".", "", "sub", "out", "dangling", "loop", "work", "x.txt", "C:", "~", "%2e%2e", "outside.txt"]
FORMS = [
    "FILE {0}:\n```\nnew\n```",
    '```text file="{0}"\nnew\n```',
    "```diff\n--- /dev/null\n+++ b/{0}\n@@ -0,0 +1 @@\n+new\n```",
    "FILE `{0}`:\n```\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n```",
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    parts=st.lists(st.sampled_from(PARTS), min_size=1, max_size=4),
    slash=st.sampled_from("/\\"),
    absolute=st.booleans(),
    form=st.sampled_from(FORMS),
)
def test_no_answer_writes_outside_the_workspace(tmp_path_factory, parts, slash, absolute, form):
    top = tmp_path_factory.mktemp("top")
    # Deep enough that no run of `..` leaves the folder that is watched.
    root = top / "1/2/3/4/5/work"
    root.mkdir(parents=True)
    (root / "a.py").touch()
    (outside := root.parent / "outside.txt").write_text("old\n")
    for name, target in {"out": "..", "dangling": "../absent.txt", "loop": "loop"}.items():
        (root / name).symlink_to(target)
    path = (f"{root.parent}/" if absolute else "./") + slash.join(parts)
    try:
        apply(Workspace(root), form.format(path), allowed=["**"])
    except RefusedError:
        assert not (root / ".promptc").exists()
    files = {os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names}  # noqa: PTH118
    assert {each for each in files if not each.startswith(f"{root}{os.sep}")} == {str(outside)}
    assert outside.read_text() == "old\n"
