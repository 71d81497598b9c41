import difflib

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from promptc.answers.edits import near_edits, read_edits
from promptc.answers.fences import read_fences
from promptc.answers.patching import edited_text
from promptc.errors import RefusedError

ABC = "x = 1\ny = 2\nz = 3\n"


def result(answer, before=ABC):
    (edit,) = read_edits(answer)
    return edited_text(edit, before)


def search(old, new, size=7):
    return f"{'<' * size} SEARCH\n{old}{'=' * size}\n{new}{'>' * size} REPLACE\n"


def fenced(content, language="", label="FILE a.py:"):
    return f"{label}\n```{language}\n{content}```\n"


@pytest.mark.parametrize(
    ("label", "path"),
    [
        ("FILE a.py:", "a.py"),
        ("File ./a.py:\n", "./a.py"),
        ("file a.py", "a.py"),
        ("FILE: a.py", "a.py"),
        ("**FILE a.py:**", "a.py"),
        ("**FILE a.py**:", "a.py"),
        ("**File:** `a.py`", "a.py"),
        ("**File**: a.py", "a.py"),
        ("FILE **a.py**:", "a.py"),
        ("FILE **`a.py`**:", "a.py"),
        ("__FILE a.py:__", "a.py"),
        ("_File a.py:_", "a.py"),
        ("`FILE a.py:`", "a.py"),
        ("`FILE a.py`:", "a.py"),
        ("### File: `new dir/c.txt`  \n", "new dir/c.txt"),
        ("## 📄 File: a.py", "a.py"),
        ("1. FILE pkg/__init__.py:", "pkg/__init__.py"),
        ("FILE __init__.py:", "__init__.py"),
        (r"FILE my\_file.py:", "my_file.py"),
        ('- File "a b.txt":', "a b.txt"),
        ("FILE new dir/c.txt:", "new dir/c.txt"),
        ("FILE notes/state of the art.md:", "notes/state of the art.md"),
        ("FILE a.py (updated):", "a.py"),
        ("FILE a.py (unused import removed):", "a.py"),
        ("FILE report (final).txt:", "report (final).txt"),
        ("FILE 01 - intro.md:", "01 - intro.md"),
        ("Updated file `a.py`:", "a.py"),
        ("Filename: a.py", "a.py"),
        ("File 2: a.py", "a.py"),
        ("File Makefile:", "Makefile"),
        ("FILE .gitignore:", ".gitignore"),
        ("FILE app/[id]/page.tsx:", "app/[id]/page.tsx"),
        ("FILE résumé.md:", "résumé.md"),
        ("FILE C:\\out.txt:", "C:\\out.txt"),
        ("Here it is. FILE a.py:", "a.py"),
        ("FILE a.py\N{FULLWIDTH COLON}", "a.py"),
        ('FILE file="a b.py":', "a b.py"),
    ],
)
def test_labels_are_read_as_models_write_them(label, path):
    assert [(each.path, each.text) for each in read_edits(fenced("new\n", label=label))] == [(path, "new\n")]


@pytest.mark.parametrize(
    "label",
    ["File contents are as follows:", "File contents:", "### File Structure", "File a.py has a bug here:", "FILE has:"],
)
def test_prose_is_no_label(label):
    assert read_edits(fenced("x\n", label=label)) == []


def test_a_fence_may_name_its_file_as_def_does():
    assert result(fenced("new\n", 'python file="a.py"', "FILE:")) == "new\n"


@pytest.mark.parametrize(
    "answer",
    [
        "FILE a.py:\r\n```\r\nx\r\n  y\r\n```\r\n",
        "1. FILE a.py:\n   ```\n   x\n     y\n   ```",
        "```\nFILE a.py:\n```python\nx\n  y\n```\n```",
        "````markdown\nFILE a.py:\n```\nx\n  y\n```\n````",
        "FILE a.py:\n```\nx\n  y\n```\nThen run it.\n```\npython a.py\n```\n",
        "FILE a.py:\n```\nx\n  y\n```\n\nOther code:\n\n```js\nnever closed\n",
    ],
)
def test_what_surrounds_a_file_is_not_written(answer):
    assert result(answer) == "x\n  y\n"


@pytest.mark.parametrize("after", ["", "\nThen run:\n```\nls\n```\n", "Try:\n```sh\nls\n```\n"])
@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("README.md", "# Use\n```sh\nmake\n```\nThat is all.\n"),
        ("README.md", "# Use\n```\nmake\n```\nThat is all.\n"),
        ("README.md", "# Use\n\n```\nmake\n```\n\nThen:\n\n```\ntest\n```\n"),
        ("README.md", "- item\n  ```\n  make\n  ```\n"),
        ("README.md", "````md\n```\nx\n```\n````\nEnd\n"),
        ("a.py", 'HELP = """\n```\nrun\n```\n"""\n'),
    ],
)
def test_a_fence_inside_a_file_does_not_cut_it_short(path, content, after):
    assert result(fenced(content, path.split(".")[1], f"FILE {path}:") + after, None) == content


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("FILE a.py:\n```\nx = 1\n", "never closed"),
        ("FILE a.py:\n```py\nx\nFILE b.py:\n```py\ny\n```\n", "never closed"),
        ("FILE a.py:\n```\nx\nFILE b.py:\n```\n\ny\n```\n", "unclear which fence"),
        ("FILE a.txt:\n```\nText\n```\ncode\n```\nMore\n```\n", "unclear which fence"),
        ("FILE a.txt:\n```\nText\n```\n\nMore\n```\n", "unclear which fence"),
        ("FILE a.md:\n```\nText\n```\nmake\n```\n", "never closed"),
        ("FILE a.md:\n```\nText:\n```\nkey:\n```\nMore\n```\n", "unclear which fence"),
        ("FILE a.py:\nx = 1\n", "no fence"),
        ("FILE a.py:\nHere it is:\n```\nx\n```", "no fence"),
        (fenced("x\n", label="FILE a.py (lines 2-3):"), "line range"),
        (fenced("x\n", label="FILE a.py:2-3"), "line range"),
        (fenced("x\n", label="FILE `a.py` lines 2 to 3:"), "line range"),
        (fenced("x\n", "python start_line=2 end_line=3"), "line range"),
        (fenced("x\n", "python startLine=2 endLine=3"), "line range"),
        (fenced("x\n", "python file=a.py lines=2-3", "So:"), "line range"),
        (fenced("x\n", "python file=b.py"), "names b.py"),
        (fenced("x\n", label="File a.py now reads:"), "unclear"),
        (fenced("", label="FILE a.py (deleted):"), "cannot delete"),
        (fenced(search("a\n", "b\n"), label="Change this:"), "no 'FILE path:'"),
        (fenced("<<<<<<< SEARCH\na\n=======\nb\n"), "no REPLACE"),
        (fenced("<<<<<<< SEARCH\na\n>>>>>>> REPLACE\n"), "no ======="),
        (fenced(search("a\n", "b\n") + "more\n"), "outside its SEARCH"),
        (fenced("@@ -1 +1 @@\n-a\n+b\n", "diff", "So:"), "names no file"),
        (fenced("--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "diff", ""), "cannot delete"),
        (fenced("--- a/a.py\n+++ b/b.py\n@@ -1 +1 @@\n-a\n+b\n", "diff", ""), "cannot rename"),
        (fenced("diff --git a/a b/b\nrename from a\nrename to b\n", "diff", ""), "only change text"),
        ("--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\nb\n+c\n", "end is unclear"),
    ],
)
def test_what_looks_like_an_edit_and_cannot_be_read_is_refused(answer, cause):
    with pytest.raises(RefusedError, match=cause):
        read_edits(answer)


def test_every_unreadable_edit_is_reported_with_its_line():
    with pytest.raises(RefusedError) as refusal:
        read_edits("FILE a.py:\nx\n\nFILE b.py:\n```\ny\n")
    assert [str(fault.position) for fault in refusal.value.faults] == ["answer:1:1", "answer:5:1"]


@pytest.mark.parametrize(
    "answer",
    [
        fenced("x\n", label="### a.py"),
        fenced("x\n", label="Here is the updated `a.py`:"),
        fenced("# FILE: a.py\nx\n", label=""),
        fenced("-a\n+b\n", "diff", "So:"),
        "File a.py:\nHere it is:\n```\nx\n```",
    ],
)
def test_a_block_that_may_be_a_quotation_gets_a_warning(answer):
    assert (read_edits(answer), len(near_edits(answer))) == ([], 1)


@pytest.mark.parametrize(
    "answer",
    [
        fenced("--- a/a.py\n+++ b/a.py\n@@ -40,3 +40,3 @@\n x = 1\n-y = 2\n+y = 5\n z = 3\n", "diff", ""),
        fenced("diff --git a/a.py b/a.py\nindex 1..2\n--- a/a.py\n+++ b/a.py\n@@ @@\nx = 1\n-y = 2\n+y = 5\n", "", ""),
        fenced("-y = 2\n+y = 5\n", "diff"),
        fenced("@@ -2 +2 @@\n-[2] y = 2\n+[2] y = 5\n", "diff"),
        "Do this:\n\n--- a/a.py\n+++ b/a.py\n@@ -2 +2 @@\n-y = 2\n+y = 5\n\nDone.\n",
        "Do this:\n\n--- a/a.py\n+++ b/a.py\n@@ -2 +2 @@\n-y = 2\n+y = 5\n\n+ It is tidier\n- and faster\n",
        fenced(search("y = 2\n", "y = 5\n")),
        fenced(search("2\n", "5\n")),
        fenced(search("[2] y = 2\n", "[2] y = 5\n")),
        fenced(search("y = 2\n", "[2] y = 5\n")),
        fenced(search("y = 2\n", "y = 4\n") + "\n" + search("y = 4\n", "y = 5\n")),
        fenced(search("y = 2\n", "y = 5\n"), label="a.py"),
        fenced("a.py\n" + search("y = 2\n", "y = 5\n"), label="Change it:"),
        "FILE a.py:\n" + search("y = 2\n", "y = 5\n"),
        fenced("[1] x = 1\n[2] y = 5\n[3] z = 3\n"),
        fenced("[1] x = 1\ny = 5\nz = 3\n"),
    ],
)
def test_every_spelling_of_one_change_gives_the_same_file(answer):
    assert result(answer) == "x = 1\ny = 5\nz = 3\n"


def test_a_diff_with_too_large_counts_does_not_swallow_the_next_file():
    diff = "--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-x\n+y\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n-x\n+y\n"
    assert [each.path for each in read_edits(fenced(diff, "diff", ""))] == ["a", "b"]


def test_a_patch_file_is_written_not_applied():
    diff = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n"
    assert result(fenced(diff, "diff", "FILE fix.patch:"), None) == diff


def test_a_search_block_may_hold_half_a_fence_and_a_divider_line():
    before = "Title\n=======\n```\ncode\n```\n"
    answer = fenced(search("Title\n=======\n```\n", "Name\n=======\n```sh\n"), label="FILE a.md:")
    assert result(answer, before) == "Name\n=======\n```sh\ncode\n```\n"


@pytest.mark.parametrize(
    ("answer", "before", "cause"),
    [
        (fenced(search("w = 0\n", "w\n")), ABC, "not in the file"),
        (fenced(search("x = 1\n", "w\n")), "max = 10\n", "not in the file"),
        (fenced(search("a\n", "b\n")), "a\nx\na\n", "lines 1 and 3"),
        (fenced(search("a\na\n", "b\n")), "a\na\na\n", "lines 1 and 2"),
        (fenced("@@ -1 +1 @@\n-a\n+b\n", "diff"), "a\nx\na\n", "more than one place"),
        (fenced(search("", "b\n")), ABC, "no old text"),
        (fenced(search("a\n", "b\n")), None, "no such file"),
        (fenced("--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+a\n", "diff"), ABC, "it exists"),
        (fenced("# first\n" + search("x = 1\n", "b\n")), ABC, "mixes SEARCH"),
        (fenced(" x = 1\n-y = 2\n+y = 5\n", "python"), ABC, "holds a diff"),
    ],
)
def test_old_text_must_match_in_one_place(answer, before, cause):
    with pytest.raises(RefusedError, match=cause):
        result(answer, before)


@pytest.mark.parametrize(
    ("before", "given", "after"),
    [
        ("[1] Ames\n[2] Bly\n", "[1] Ames\n[2] Cole\n", "[1] Ames\n[2] Cole\n"),
        ("[1] Ames\n[2] Bly\n", "[1] [1] Ames\n[2] [2] Cole\n", "[1] Ames\n[2] Cole\n"),
        ("Text\n", "Text\n\n[1] Ames\n[2] Bly\n", "Text\n\n[1] Ames\n[2] Bly\n"),
        (None, "[1] Ames\n[2] Bly\n", "[1] Ames\n[2] Bly\n"),
        ("a\n\nb\n", "[1] c\n[2]\n[3] d\n", "c\n\nd\n"),
    ],
)
def test_numbers_that_belong_to_the_file_stay(before, given, after):
    assert result(fenced(given, label="FILE refs.txt:"), before) == after


@pytest.mark.parametrize(
    ("before", "given", "cause"),
    [
        (ABC, "[2] y = 9\n", "not the whole file"),
        (ABC, "[2] y = 2\nw = 0\n[3] z = 3\n", "not the whole file"),
        ("[1] Knuth\n[2] Wirth\n", "[2] [2] Hoare\n", "not the whole file"),
        (ABC * 9, "[1] x = 9\n[27] z = 9\n", "not the whole file"),
        (ABC, "", "is empty"),
        (ABC, "\n", "is empty"),
    ],
)
def test_an_excerpt_or_an_empty_fence_does_not_replace_a_file(before, given, cause):
    with pytest.raises(RefusedError, match=cause):
        result(fenced(given), before)


def test_a_list_of_references_may_lose_its_first_entry():
    assert result(fenced("[2] Wirth\n"), "[1] Knuth\n[2] Wirth\n") == "[2] Wirth\n"


def test_every_fence_is_listed_with_its_language_and_label():
    fences = read_fences("Flow:\n```Mermaid\ngraph TD\n```\n~~~\nplain\n~~~\nUse ```x``` inline.")
    assert [each.to_json() for each in fences] == [
        {"language": "mermaid", "label": "Flow:", "content": "graph TD\n"},
        {"language": "", "label": "", "content": "plain\n"},
    ]


AWKWARD = ["", " ", "```", "```py", "~~~", "=======", "FILE b.py:", "-- x", "++ y", "@@ -1 +1 @@", "\\ No", "\f", "+"]
LINES = st.lists(
    st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\r\n\ufeff"), max_size=8),
    max_size=8,
).map(lambda lines: [line + "\n" for line in lines])


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(old=LINES, new=LINES, form=st.sampled_from(["whole", "diff", "search"]))
def test_any_content_survives_a_round_trip_through_each_form(old, new, form):
    before, after = "".join(old), "".join(new)
    assume(form != "diff" or old != new)
    assume(form != "whole" or after.strip() or not before.strip())
    # A whole file that starts as a diff does is read as one, unless its name says that it is a patch.
    name = "f.patch" if form == "whole" and after.lstrip("\n").startswith("@@") else "f.txt"
    body = {
        "whole": after,
        "diff": "".join(difflib.unified_diff(old, new, "a/f.txt", "b/f.txt", n=99)),
        "search": search(before, after, size=9),
    }[form]
    assert result(f"FILE {name}:\n{'`' * 9}\n{body}{'`' * 9}\n", before) == after


@pytest.mark.parametrize("answer", ["> FILE a.py:\n> ```\n> x\n> ```\n", "FILE a.py: ```python\nx\n```\n"])
def test_a_label_whose_fence_is_out_of_place_is_refused(answer):
    with pytest.raises(RefusedError, match="no fence directly under it"):
        read_edits(answer)


def test_a_label_that_names_no_clear_path_gets_a_warning():
    assert "'FILE my notes:'" in near_edits(fenced("x\n", label="FILE my notes:"))[0]


def test_a_remark_after_a_diffs_path_is_no_part_of_it():
    diff = "--- a.py (original)\n+++ a.py (modified)\n@@\n-y = 2\n+y = 5\n"
    assert result(fenced(diff, "diff", "")) == ABC.replace("2", "5")
