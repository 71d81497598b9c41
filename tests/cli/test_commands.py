import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from promptc.cli.app import COMMANDS
from promptc.documents.validation import load_schema

PROMPTC = [sys.executable, "-m", "promptc"]


def test_compile_shows_roles_tokens_blocks_and_cost(folder, cli, snapshot):
    spec = "system: Be brief.\nflexTokens: 220\nedits: []\nprompt: |\n  {{ def('LOG', files, flex=1) }}\n  Why?"
    folder.write(
        {"s.genai.yaml": spec, "log.txt": "".join(f"Line {n} of a long log of many events.\n" for n in range(99))}
    )
    assert cli("compile s log.txt").out == snapshot


@pytest.mark.parametrize("command", ["compile s", "compile s --format plan", "check"])
def test_compile_and_check_never_import_litellm(folder, command):
    folder.write({"s.genai.yaml": "tools: [agent_fs, agent_web]\nschema: {a: 1}\nprompt: Hi"})
    code = "import sys; from promptc.cli.app import run_command as r; print(r(sys.argv[1:]), 'litellm' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, *command.split()], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("0 False\n")


def test_run_prints_only_the_answer_and_traces_the_call(folder, model, cli):
    folder.write({"s.genai.yaml": "prompt: '{{ q }}'"})
    model.replies = [{"echo": True}]
    done = cli("run s --var q=a=b")
    assert done.out == "a=b\n"
    assert done.err.startswith("openai:gpt-4o · 10 in, 5 out · ") and done.err.endswith(" s · $0.000075\n")
    assert cli("run s --var q=a --quiet").err == ""


def test_out_saves_the_plan_the_answer_and_a_trace(folder, model, cli):
    folder.write({"s.genai.yaml": "tools: math_eval\nprompt: Add"})
    model.replies = [{"call": "math_eval", "with": {"expression": "20 + 22"}}, "Done."]
    cli("run s --out out")
    assert json.loads(folder.read("out/plan.json"))["version"] == 1 and folder.read("out/answer.md") == "Done."
    assert all(part in folder.read("out/trace.md") for part in ("Add", "20 + 22", "42", "Done."))


def test_extract_prints_only_the_code(folder, model, cli):
    folder.write({"s.genai.yaml": "prompt: Draw"})
    model.replies = ["Here:\n```mermaid\ngraph TD\n```\nBye"]
    assert cli("run s --extract mermaid").out == "graph TD\n"
    assert "it has: mermaid" in cli("run s --extract sql", code=3).err


def test_a_report_that_cannot_be_written_is_refused_before_the_call(folder, model, cli):
    folder.write({"s.genai.yaml": "prompt: Hi"})
    cli("run s --out-annotations found.xml", code=2)
    assert model.requests == []


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--var q", "NAME=VALUE"),
        ("--vars-file absent.json", "cannot read absent.json"),
        ("--vars-file list.yaml", "list.yaml:1:1"),
        ("--model smal", "did you mean 'small'"),
        ("--format xml", "xml"),
    ],
)
def test_bad_arguments_exit_with_2(folder, cli, arguments, expected):
    folder.write({"s.genai.yaml": "prompt: Hi", "list.yaml": "- a"})
    assert expected in cli(f"compile s {arguments}", code=2).err


def test_check_reports_every_spec_and_ids_that_clash(folder, cli):
    folder.write(
        {"a.genai.yaml": "modle: a\nprompt: Hi", "x/b.genai.yaml": "prompt: Hi", "y/b.genai.yaml": "prompt: Hi"}
    )
    done = cli("check", code=2)
    assert "a.genai.yaml:1:1: unknown key" in done.out and "y/b.genai.yaml:1:1: x/b.genai.yaml has" in done.out
    assert cli("check x").err == "no faults in 1 spec\n"


def test_a_new_spec_checks_runs_and_is_never_overwritten(folder, model, cli):
    assert cli("new ask-me").out == "genaisrc/ask-me.genai.yaml\n"
    line = folder.read("genaisrc/ask-me.genai.yaml").splitlines()[0]
    assert json.loads(folder.read("genaisrc/" + line.partition("$schema=")[2])) == load_schema("spec")
    assert cli("run ask-me").out == "Hello\n"
    assert "already there" in cli("new ask-me", code=2).err


def test_list_shows_specs_or_system_specs(folder, cli):
    folder.write({"a.genai.yaml": "title: First\nprompt: Hi", "b.genai.yaml": "prompt: ["})
    listed = cli("list").out
    assert "First" in listed and "has faults" in listed and "system.tools" not in listed
    assert "system.tools" in cli("list --system").out


def test_doctor_says_why_each_alias_resolves(folder, cli):
    assert "openai:gpt-4o (PROMPTC_MODEL_LARGE is set)" in cli("doctor").out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    assert f"promptc {command}" in cli(f"{command} --help").out


def test_the_shell_completes_spec_ids(folder):
    folder.write({"poem.genai.yaml": "prompt: Hi"})
    asking = {"_PROMPTC_COMPLETE": "complete_bash", "COMP_WORDS": "promptc run po", "COMP_CWORD": "2"}
    assert subprocess.run(PROMPTC, env=os.environ | asking, capture_output=True, text=True).stdout.split() == ["poem"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_run_that_is_waiting_for_its_model(folder, model):
    folder.write({"s.genai.yaml": "prompt: Hi"})
    model.replies = [{"text": "late", "delay": 600}]
    with subprocess.Popen([*PROMPTC, "run", "s"], stderr=subprocess.PIPE, text=True) as process:
        while not model.requests and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=30)[1]
    assert process.returncode == 130 and "Traceback" not in errors


def test_each_line_of_the_trace_names_its_item(folder, model, cli):
    folder.write({"s.genai.yaml": "each: [a, b]\nprompt: '{{ item }}'"})
    lines = [line.partition(" · 10 in")[0] for line in cli("run s --concurrency 1").err.splitlines()]
    assert lines == ["s · 2 items", "  a · openai:gpt-4o", "  b · openai:gpt-4o"]


def test_a_preview_hides_a_tables_passwords(folder, cli):
    folder.write({"a.csv": "name,password\r\na,sunflower\r\n"})
    folder.write({"s.genai.yaml": "each: grep('^a,', 'a.csv')\ntext: 'b,'\nwrite: {to: '{{ item }}'}"})
    preview = cli("run s").err
    assert "+b,<redacted:password>" in preview and "sunflower" not in preview


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_the_output_is_no_traceback(folder):
    folder.write({"s.genai.yaml": "text: Hi"})
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*PROMPTC, "run", "s"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr.startswith("No space left") and "Traceback" not in done.stderr and done.returncode
