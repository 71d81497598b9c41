import pytest

from promptc.workspace import Workspace
from promptc.workspace.git import Git
from tests.support.sample_files import git, write, xlsx

ROWS = 'name,User Password,note\n"Doe, A",sunflower,first\nb,"two, ""words""",second\nc,,third\n'


@pytest.mark.parametrize("text", [ROWS, "Accounts\n\n" + ROWS, ROWS.replace(",", ";"), ROWS.replace("\n", "\r\n")])
def test_a_password_column_is_redacted_and_the_rest_stays(tmp_path, text):
    write(tmp_path, {"a.csv": text})
    file = Workspace(tmp_path).read("a.csv")
    assert "sunflower" not in file.content and "words" not in file.content
    assert all(kept in file.content for kept in ("User Password", "Doe", "first", "second", "third"))
    assert [row["User Password"] for row in file.data] == ["<redacted:password>", "<redacted:password>", ""]
    assert Workspace(tmp_path).grep("sunflower", "*.csv") == []


def test_a_column_about_passwords_is_left_alone(tmp_path):
    write(tmp_path, {"a.csv": (text := "name,password_changed,has_password,tokens\na,2024-01-02,true,12\n")})
    assert Workspace(tmp_path).read("a.csv").content == text


def test_the_column_is_redacted_in_its_own_sheet_of_a_workbook(tmp_path):
    write(tmp_path, {"a.xlsx": xlsx(Keys=[["who", "api_key"], ["a", "sunflower"]], Rest=[["n", "m"], ["b", "kept"]])})
    content = Workspace(tmp_path).read("a.xlsx").content
    assert "sunflower" not in content and "kept" in content


def test_the_column_is_redacted_far_from_the_header(tmp_path):
    rows = "name,password\n" + "".join(f"user{n},sunflower\n" for n in range(30_000))
    write(tmp_path, {"a.csv": rows})
    for command in (["init"], ["add", "a.csv"], ["commit", "-m", "Add"]):
        git(tmp_path, *command)
    write(tmp_path, {"a.csv": rows + "last,sunflower\n"})
    workspace = Workspace(tmp_path)
    for text in (workspace.read("a.csv").excerpt(100, "tail")[0], Git(workspace).diff()):
        assert "last" in text and "sunflower" not in text
