"""The examples, run from a copy of the repository's root, and the rules for every shipped spec."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from promptc.tools.sandbox import interpreter
from tests.support.real_models import real_model_cache

ROOT = Path(__file__).parent.parent
EXAMPLES = sorted(path.name for suffix in ("genai.yaml", "prompty") for path in ROOT.glob(f"examples/*.{suffix}"))


@pytest.fixture
def examples(folder):
    shutil.copytree(ROOT / "examples", folder.root / "examples")


@pytest.fixture
def embedded(examples, monkeypatch):
    for name in ("PROMPTC_MODEL_LARGE", "PROMPTC_MODEL_SMALL", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name)
    with real_model_cache():
        yield


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_compiles_with_no_arguments_and_hides_no_built_in_spec(examples, cli, name):
    assert cli(f"compile examples/{name} --format messages").json[-1]["role"] == "user"
    assert not list(ROOT.glob(f"specs/*/{name.partition('.')[0]}.genai.yaml"))


def test_every_job_and_example_replays_with_no_model(folder, cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    report = cli("test --replay examples specs/jobs").out
    for path in (*EXAMPLES, *(path.name for path in ROOT.glob("specs/jobs/*.genai.yaml"))):
        assert f"passed  {path.partition('.')[0]}: " in report


def test_calculator_runs_both_of_its_tools(examples, model, cli):
    model.replies = [{"call": "sum", "with": {"a": 11, "b": 4}}, {"call": "divide", "with": {"a": 15, "b": 3}}, "5"]
    cli("run calculator")
    assert [float(request["messages"][-1]["content"]) for request in model.requests[1:]] == [15, 5]


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_analyst_computes_from_the_table_in_the_sandbox(examples, model, cli, monkeypatch):
    monkeypatch.setattr(interpreter, "user_cache_path", lambda _: ROOT / ".pytest_cache/promptc")
    main = "import pandas\nt = pandas.read_csv('sales.csv')\nprint((t.units * t.price).groupby(t.region).sum().max())"
    model.replies = [{"call": "python_code_interpreter_run", "with": {"main": main}}, {"echo": True}]
    assert cli("run analyst").out.strip() == "930"


def test_hello_answers_on_the_embedded_model(embedded, cli):
    done = cli("run examples/hello.genai.yaml --var 'question=What is the capital of Italy?'")
    assert "Rome" in done.out
    assert "local:default" in done.err


def test_order_is_extracted_on_the_embedded_model(embedded, cli):
    order = cli("run order").json
    assert (order["quantity"], order["city"]) == (3, "Lisbon")


def test_calculator_makes_a_real_tool_call_on_the_embedded_model(embedded, cli):
    done = cli("run calculator")
    assert f"sum {json.dumps({'a': 11, 'b': 4})}" in done.err
    assert "15" in done.out
