import difflib

from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.workspace.writes.line_diff import LineMatcher, unified_hunks

LINES = st.lists(st.sampled_from("abcdefgh"), max_size=12)


@settings(derandomize=True, deadline=None, database=None)
@given(LINES, LINES)
def test_the_changes_turn_the_old_lines_into_the_new(old, new):
    changes = LineMatcher(old, new).get_opcodes()
    assert [line for _, a, b, _, _ in changes for line in old[a:b]] == old
    assert [line for tag, a, b, c, d in changes for line in (old[a:b] if tag == "equal" else new[c:d])] == new


def test_hunks_are_written_as_difflib_writes_them():
    old = [f"{number}\n" for number in range(40)]
    new = [*old[1:15], "new\n", *old[15:30], "changed\n", *old[31:]]
    for pair in [(old, new), (old, old), ([], new), (old[:1], [])]:
        assert list(unified_hunks(*pair)) == list(difflib.unified_diff(*pair))[2:]
