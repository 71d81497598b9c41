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
