"""Every built-in spec is valid and compiles, every job can be copied, and every agent works."""

import shutil
import sys

import pytest

import promptc
from promptc.shipped import SPECS
from promptc.tools.sandbox import interpreter
from tests.support.loopback import Answer, Loopback
from tests.support.sample_files import picture

IDS = {path.name.removesuffix(".genai.yaml"): path for path in sorted(SPECS.rglob("*.genai.yaml"))}
JOBS = [name for name, path in IDS.items() if path.parent.name == "jobs"]
VALUES = {"string": "notes.md", "integer": 1, "array": ["one"]}


@pytest.fixture
def filled(repo):
    repo.commit({"notes.md": "The port is 8421.\n![](dot.png)\n", "dot.png": picture((8, 8))}, "Note the port")
    return repo


def test_every_built_in_spec_passes_the_schema_and_check(folder, cli):
    shutil.copytree(SPECS, folder.root / "copies")
    done = cli("check")
    assert f"no faults in {len(IDS)} specs" in done.out + done.err


@pytest.mark.parametrize("name", [name for name in IDS if IDS[name].parent.name in ("agents", "tools")])
def test_tool_or_agent_compiles_from_its_required_arguments(filled, name):
    spec = promptc.load(name)
    given = {key: VALUES[one.schema["type"]] for key, one in spec.parameters.items() if one.required}
    plan = spec.compile(vars=given | ({"image": "dot.png"} if "image" in given else {}))
    assert plan.action in ("python", "text") or plan.messages[-1]["role"] == "user"


@pytest.mark.parametrize("name", [name for name in IDS if IDS[name].parent.name == "system"])
def test_system_spec_compiles_into_a_prompt(filled, folder, name):
    assert name in [use.id for use in folder.compile(f"system: {name}\nprompt: Hello").system]


@pytest.mark.parametrize("name", JOBS)
def test_job_is_short_and_its_copy_passes_the_same_tests(repo, cli, name):
    assert len(IDS[name].read_text("utf-8").splitlines()) <= 40
    cli(f"new --from {name}")
    shutil.copy(IDS[name].with_name(f"{name}.recording.yaml"), repo.root / "genaisrc")
    assert f"passed  {name}: " in cli("test --replay").out


@pytest.mark.parametrize("name", JOBS)
def test_job_compiles_before_its_steps_have_run(filled, name):
    filled.stage({"notes.md": "A change.\n![](dot.png)\n", "a.py": "def f():\n    pass\n"})
    given = {"question": "Why?", "pattern": "change", "instruction": "Shout", "schema": {"total": 1}}
    plan = promptc.load(name).compile(extra_vars=given, files=["notes.md", "a.py"])
    assert any(task.request for task in plan.walk())
    assert [note for task in plan.walk() for note in task.notes if "cannot be shown" in note] == []


@pytest.fixture
def ask_agent(filled, folder, model):
    """Has an agent make one call, and gives what reaches its caller."""

    def ask(agent, tool, arguments):
        model.replies = [{"call": agent, "with": {"query": "Find out"}}, {"call": tool, "with": arguments}, ECHO]
        return folder.run(f"system: system.{agent}\nprompt: Ask the agent").text

    return ask


ECHO = {"echo": True}


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "expected"),
    [
        ("agent_fs", "fs_read_file", {"filename": "notes.md"}, "The port is 8421."),
        ("agent_fs", "fs_ask_file", {"filename": "notes.md", "query": "Port?"}, "[1] The port is 8421."),
        ("agent_git", "git_list_commits", {}, "Note the port"),
        ("agent_docs", "retrieval_fuzz_search", {"query": "port"}, "The port is 8421."),
        ("agent_github", "github_issues_get", {"number": 1}, "It crashes"),
    ],
)
def test_agent_brings_back_what_its_tool_found(ask_agent, github, agent, tool, arguments, expected):
    github.add_issue("It crashes")
    assert expected in ask_agent(agent, tool, arguments)


def test_web_agent_brings_back_a_search_result(ask_agent, monkeypatch):
    page = {"title": "Rain", "url": "https://site.test/rain", "content": "May is dry."}
    with Loopback(lambda asked: Answer({"results": [page]})) as search:
        monkeypatch.setenv("SEARXNG_API_BASE", search.url)
        assert "May is dry." in ask_agent("agent_web", "retrieval_web_search", {"query": "rain"})


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_interpreter_agent_brings_back_what_its_program_printed(ask_agent, monkeypatch, pytestconfig):
    monkeypatch.setattr(interpreter, "user_cache_path", lambda _: pytestconfig.rootpath / ".pytest_cache/promptc")
    assert ask_agent("agent_interpreter", "python_code_interpreter_run", {"main": "print(6 * 7)"}).strip() == "42"


def test_vision_tool_shows_the_image_to_the_vision_model(filled, folder, model, sent):
    model.replies = [{"call": "vision_ask_image", "with": {"image": "dot.png", "query": "Colour?"}}, "Dark red", ECHO]
    assert folder.run("system: system.vision_ask_image\nprompt: Look").text == "Dark red"
    assert "<image>" in sent()[1]
