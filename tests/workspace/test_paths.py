import pytest

from promptc.errors import InputError
from promptc.workspace import Workspace, matches
from tests.support.sample_files import write


@pytest.fixture
def workspace(tmp_path):
    write(tmp_path, {"in/a.txt": "a", "in/.env": "A=1", "in/sub/b.txt": "b", "private.txt": "far"})
    root = tmp_path / "in"
    for name, target in {"out": "..", "alias.txt": ".env", "loop": "loop", "near.txt": "a.txt"}.items():
        (root / name).symlink_to(target)
    return Workspace(root)


@pytest.mark.parametrize(
    "path",
    ["../private.txt", "..\\private.txt", "out/private.txt", "out/new/x", "/etc/hosts", "C:\\x", "c:x", "\\\\host\\x"],
)
def test_a_path_that_leaves_the_workspace_is_refused(workspace, path):
    with pytest.raises(InputError, match="outside the workspace"):
        workspace.resolve(path)


@pytest.mark.parametrize("path", ["loop/../out/private.txt", "loop/../alias.txt", "loop", "a\0b", "x" * 5000, None])
def test_a_link_loop_or_an_impossible_name_reads_nothing(workspace, path):
    with pytest.raises(InputError):
        workspace.read(path)


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        ".ENV",
        "sub/.env.local",
        "prod.env",
        ".env.",
        ".env::$DATA",
        "alias.txt",
        ".GIT/config",
        "id_rsa",
        "a.pem",
    ],
)
def test_a_protected_file_is_refused_under_any_spelling(workspace, path):
    with pytest.raises(InputError, match="protected"):
        workspace.resolve(path)


@pytest.mark.parametrize(
    "path", [".env.example", ".env.local.sample", "example.env", "id_rsa.pub", ".gitignore", ".github/x", "env.py"]
)
def test_templates_and_lookalikes_are_not_protected(workspace, path):
    assert workspace.relative(workspace.resolve(path)) == path


def test_paths_resolve_from_a_base_and_through_links_inside(workspace):
    assert workspace.read("../near.txt", workspace.root / "sub").content == "a"
    assert workspace.read("sub\\b.txt").path == "sub/b.txt"


@pytest.mark.parametrize("marker", [".git/HEAD", ".git"])
def test_the_root_is_the_repository_or_work_tree(tmp_path, marker):
    write(tmp_path, {marker: "", "a/b/c": ""})
    assert Workspace.find(tmp_path / "a/b").root == tmp_path


@pytest.mark.parametrize(
    ("path", "patterns", "expected"),
    [
        ("a.md", "**/*.md", True),
        ("x/y/a.md", "**/*.md", True),
        ("x/a.md", "*.md", False),
        ("x/a.md", "**.md", True),
        ("src/a/b.ts", "./src/**", True),
        ("src", "src/**", False),
        ("src/a.ts", "src/", True),
        ("lib/a.tsx", "{src,lib}/*.{js,ts{,x}}", True),
        ("app/[id]/page.tsx", "app/[id]/*.tsx", True),
        ("a1.txt", "a[0-9].tx?", True),
        (".github/a.yml", "**/*.yml", True),
        ("docs/old/a.md", ["**/*.md", "!docs/old"], False),
        ("docs/a.md", ["!**/a.md", "docs/*"], False),
        ("a" * 200, "*a" * 40 + "b", False),
    ],
)
def test_globs_match(path, patterns, expected):
    assert matches(path, patterns) is expected


def test_exploding_braces_are_refused():
    with pytest.raises(InputError, match="alternatives"):
        matches("a", "{a,b}" * 40)
