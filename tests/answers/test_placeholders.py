import pytest

from promptc.answers.placeholders import find_placeholder

BEFORE = "a\nb\nc\nd\n"


@pytest.mark.parametrize(
    "line",
    [
        "# ... rest of the file unchanged ...",
        "// ... existing code ...",
        "/* rest of the code remains the same */",
        "<!-- remaining content unchanged -->",
        "{/* ...other components */}",
        "[Rest of the document stays as is]",
        "(rest unchanged)",
        "rest unchanged",
        "# (unchanged)",
        "# Other methods remain unchanged",
        "# Keep existing code",
        "# Rest of your code here",
        "# The rest of the file is the same as before.",
        "# The rest of the file does not change",
        "# everything else stays the same",
        "# lines 3-40 omitted for brevity",
        "# imports unchanged",
        "def f(): ...  # unchanged",
        "function f() { /* ... existing code ... */ }",
        "… (remaining lines omitted)",
        "# ...",
        "...",
    ],
)
def test_a_line_that_stands_in_for_text_is_found(line):
    assert find_placeholder(BEFORE, f"a\n{line}\n") == line


@pytest.mark.parametrize(
    "line",
    [
        "# Leave the input unchanged",
        "# Parse the rest of the line",
        "# remaining lines",
        "...rest,",
        "[...rest]",
        "(...other)",
        "rest = items[1:]",
        "The rest of the team agreed.",
        'print("Loading the rest...")',
        "def f(): ...",
        "---",
    ],
)
def test_ordinary_lines_are_not_placeholders(line):
    assert find_placeholder(BEFORE, f"a\n{line}\n") is None


def test_a_line_that_the_file_already_has_is_content():
    assert find_placeholder("# ... existing code ...\na\n", "# ... existing code ...\nb\n") is None


def test_dots_in_a_file_that_grows_are_content():
    assert find_placeholder(BEFORE, BEFORE + "def f():\n    ...\n") is None


def test_dots_in_place_of_old_lines_are_found_even_if_the_file_grows():
    assert find_placeholder(BEFORE, "1\n2\n3\n4\n5\na\n# ...\n") == "# ..."


FUNCTIONS = "".join(f"def f{n}():\n    return {n}\n\n" for n in range(9))


@pytest.mark.parametrize(
    "line",
    [
        "# f1 through f8 unchanged",
        "# (The remaining functions are identical to the original)",
        "# Keep the other functions as they are",
        "# Insert the rest of your code here",
        "// etc.",
        "# Code continues...",
        '"""... rest of module ..."""',
        "⋮",
    ],
)
def test_any_hint_counts_in_a_comment_that_stands_where_text_went_missing(line):
    assert find_placeholder(FUNCTIONS, f"def f0():\n    return 9\n\n{line}\n") == line


@pytest.mark.parametrize("text", ["# The rest are in a table.\nTABLE = range(9)\n", "## Remaining work\n\nNone.\n"])
def test_a_comment_or_heading_that_leads_into_text_is_no_placeholder(text):
    assert find_placeholder(FUNCTIONS, text) is None
