import csv
import io
import json
import threading

import pytest

from promptc.batch import processes
from promptc.batch.pace import Window

SPEC = "system: []\nparameters: {city: {type: string}}\nprompt: 'Visit {{ city }}'\n"
RUN = "batch b rows.csv --out out.jsonl"
CSV = "batch b rows.csv --out out.csv"


@pytest.fixture(autouse=True)
def three_cities(folder, model):
    folder.write({"b.genai.yaml": SPEC, "rows.csv": "city\nOslo\nRome\nLima\n", "promptc.yaml": "retries: 0\n"})
    model.replies = {"echo": True}


def records(folder):
    return [json.loads(line) for line in folder.read("out.jsonl").split("\n")[:-1]]


def texts(folder):
    return [record["text"] for record in records(folder)]


def sheet(folder):
    return list(csv.DictReader(io.StringIO(folder.read("out.csv").removeprefix("\ufeff"), newline="")))


def cities(count):
    return {"rows.csv": "city\n" + "".join(f"c{number}\n" for number in range(count))}


def asked(request):
    return request["messages"][-1]["content"]


def failing(city, **reply):
    return lambda request: (reply or {"status": 400}) if city in asked(request) else {"echo": True}


def test_results_are_in_row_order_whatever_order_they_finish_in(folder, model, cli):
    model.replies = failing("Oslo", echo=True, delay=0.2)
    done = cli(RUN)
    assert texts(folder) == ["Visit Oslo", "Visit Rome", "Visit Lima"]
    first = records(folder)[0]
    assert (first["row"], first["vars"], first["error"], first["usage"]["calls"]) == (1, {"city": "Oslo"}, None, 1)
    assert done.out == ""
    assert "estimated cost $" in done.err


def test_a_saved_table_keeps_zeros_and_carries_other_columns(folder, cli):
    folder.write(
        {
            "b.genai.yaml": "prompt: '{{ postCode }}'\n",
            "rows.csv": "\ufeffOffices in 2026\r\n\r\nPost code;files\r\n0150;a\r\n;\r\n9008;b\r\n",
        }
    )
    cli(RUN)
    assert [each["vars"] for each in records(folder)] == [
        {"postCode": "0150", "files": "a"},
        {"postCode": "9008", "files": "b"},
    ]
    assert texts(folder) == ["0150", "9008"]


def test_a_workbook_gives_rows(folder, cli):
    from openpyxl import Workbook

    book = Workbook()
    for row in (["Trip"], [], ["CITY", "id"], ["Oslo", "007"]):
        book.active.append(row)
    book.save("rows.xlsx")
    cli("batch b rows.xlsx --out out.jsonl")
    assert records(folder)[0]["vars"] == {"city": "Oslo", "id": "007"}


def test_an_empty_cell_takes_the_variable_or_the_default(folder, cli):
    spec = "parameters: {id: {type: integer}, days: 2, tone: calm}\nprompt: '{{ id }} {{ days }} {{ tone }}{{ extra }}'"
    folder.write({"b.genai.yaml": spec, "rows.csv": "id,days,tone,extra\n1,,,\n2,5,loud,!\n"})
    cli(RUN, "--var", "tone=dry")
    assert texts(folder) == ["1 2 dry", "2 5 loud!"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("city,id\nOslo,1\n\n,2\n", "rows.csv:4: 'city' is empty"),
        ("cty,id\nOslo,1\n", "no column for 'city'\n  did you mean 'cty'?"),
        ("City,CITY\nOslo,Rome\n", "both fit 'city'"),
        ("city\n", "has no rows"),
    ],
)
def test_bad_rows_are_refused_before_any_call(folder, model, cli, rows, message):
    folder.write({"rows.csv": rows})
    assert message in cli(RUN, code=2).err
    assert not model.requests
    assert not (folder.root / "out.jsonl").exists()


def test_a_row_that_cannot_render_is_named_and_can_be_mended(folder, model, cli):
    folder.write({"b.genai.yaml": "prompt: '{{ read(city).content }}'", "Oslo": "a", "Rome": "b"})
    assert "rows.csv:4: " in cli(RUN, code=2).err
    assert not model.requests
    folder.write({"rows.csv": "city\nOslo\nRome\n"})
    cli(RUN)


def test_a_spec_that_reads_no_column_is_refused(folder, cli):
    folder.write({"b.genai.yaml": "parameters: {town: Oslo}\nprompt: '{{ town }}'"})
    assert "reads none of these columns" in cli(RUN, code=2).err


def test_a_misspelt_variable_is_told_once(cli):
    assert cli(RUN, "--var", "cty=x", code=2).err.count("neither declares nor uses") == 1


def test_the_estimate_notices_one_long_row(folder, cli):
    folder.write({"rows.csv": cities(20)["rows.csv"] + "word " * 10_000 + "\n"})
    said = cli(RUN, "--max-cost", "0", code=3).err
    assert 9_000 < int(said.split("for about ")[1].split()[0].replace(",", "")) < 12_000


def test_only_failed_rows_run_again(folder, model, cli):
    model.replies = failing("Rome")
    assert "rows.csv:3: " in cli(RUN, code=1).err
    assert "HTTP 400" in records(folder)[1]["error"]
    model.replies = {"echo": True}
    cli(RUN)
    cli(RUN)
    assert len(model.requests) == 4
    assert texts(folder) == ["Visit Oslo", "Visit Rome", "Visit Lima"]


@pytest.mark.parametrize("kept", [1, 5, 40, -1])
def test_a_line_that_a_kill_cut_short_is_run_again(folder, model, cli, kept):
    cli(RUN)
    whole = folder.read("out.jsonl")
    first, second, _ = whole.splitlines(keepends=True)
    folder.write({"out.jsonl": first + second[:kept]})
    cli(RUN)
    assert folder.read("out.jsonl") == whole
    assert len(model.requests) == 5


@pytest.mark.parametrize(
    ("files", "options", "part"),
    [
        ({"rows.csv": "city\nOslo\nRome\nBern\n"}, "", "the rows"),
        ({"part.md": "Other"}, "", "the spec"),
        ({"system.own.genai.yaml": "text: Other"}, "", "the spec"),
        ({"tool.py": "def f():\n    return 2\n"}, "", "the spec"),
        ({}, "--var tone=loud", "the variables"),
        ({}, "--model small", "the model"),
    ],
)
def test_a_change_is_refused_with_the_way_to_start_afresh(folder, model, cli, files, options, part):
    spec = "system: system.own\ntools: [{python: 'tool.py:f'}]\nparameters: {tone: calm}\n"
    spec += "prompt: \"{% include 'part.md' %} {{ city }} {{ tone }}\"\n"
    folder.write({"b.genai.yaml": spec, "part.md": "See", "system.own.genai.yaml": "text: Own"})
    folder.write({"tool.py": "def f():\n    return 1\n"})
    cli(RUN)
    before = folder.read("out.jsonl")
    folder.write(files)
    said = cli(f"{RUN} {options}", code=2).err
    assert f"{part} changed" in said
    assert "delete out.jsonl" in said
    assert folder.read("out.jsonl") == before
    (folder.root / "out.jsonl").unlink()
    cli(f"{RUN} {options}")
    assert len(model.requests) == 6


def test_comments_tests_and_the_way_rows_are_saved_are_no_change(folder, model, cli):
    cli(RUN)
    folder.write({"b.genai.yaml": f"# New\n{SPEC}tests: {{keywords: x}}\n", "rows.csv": "City\r\nOslo\r\nRome\r\nLima"})
    cli(RUN)
    assert len(model.requests) == 3


def test_a_state_of_another_version_is_refused(folder, cli):
    cli(RUN)
    folder.write({".out.jsonl.promptc/state.json": '{"version": 99}'})
    assert "another version" in cli(RUN, code=2).err


@pytest.mark.parametrize("ran_before", [False, True])
@pytest.mark.parametrize("content", ["my notes", '{"id": 1}\n'])
def test_a_file_of_someone_else_is_left_alone(folder, cli, ran_before, content):
    if ran_before:
        cli(RUN)
    folder.write({"out.jsonl": content})
    cli(RUN, code=2)
    assert folder.read("out.jsonl") == content


def test_two_batches_cannot_write_one_file(folder, cli, monkeypatch):
    from promptc.batch import state

    monkeypatch.setattr(state, "_LOCK_SECONDS", 0)
    with state.open_state(folder.root / "out.jsonl", "out.jsonl", {}):
        assert "another batch is writing out.jsonl" in cli(RUN, code=2).err


def test_csv_guards_formulas_and_keeps_colliding_columns_apart(folder, model, cli):
    folder.write({"b.genai.yaml": SPEC + "schema: {score: 1, cost: 1, why: x}", "rows.csv": "City,Text,n\nÅs,@a,-5\n"})
    model.replies = '{"score": -1, "cost": 7, "why": "=1+1\\nmore"}'
    cli(CSV)
    assert folder.read("out.csv").startswith("\ufeffrow,City,vars.Text,n,score,data.cost,why,text,error,")
    row = sheet(folder)[0]
    assert list(row.values())[:7] == ["1", "Ås", "'@a", "-5", "-1", "7", "'=1+1\nmore"]


def test_csv_resumes_after_a_failure_and_a_torn_line(folder, model, cli):
    model.replies = failing("Oslo")
    cli(CSV, code=1)
    folder.write({"out.csv": folder.read("out.csv")[:-9]})
    model.replies = {"echo": True}
    cli(CSV)
    assert [row["text"] for row in sheet(folder)] == ["Visit Oslo", "Visit Rome", "Visit Lima"]
    assert len(model.requests) == 4


def test_a_csv_that_lacks_its_last_row_is_completed_without_a_call(folder, model, cli):
    cli(CSV)
    whole = folder.read("out.csv")
    folder.write({"out.csv": whole[:-9]})
    cli(CSV)
    assert (folder.read("out.csv"), len(model.requests)) == (whole, 3)


def test_asking_for_the_estimate_alone_leaves_no_file_in_the_way(folder, model, cli):
    cli(CSV, "--max-cost", "0", code=3)
    assert not model.requests
    cli(CSV, "--model", "small")


def test_a_csv_that_a_person_changed_is_not_written_over(folder, model, cli):
    model.replies = failing("Oslo")
    cli(CSV, code=1)
    folder.write({"out.csv": (mine := folder.read("out.csv").replace("Visit Rome", "Avoid Rome"))})
    assert "was changed" in cli(CSV, code=2).err
    assert folder.read("out.csv") == mine
    folder.write({"out.csv": ""})
    model.replies = {"echo": True}
    cli(CSV)
    assert (len(sheet(folder)), len(model.requests)) == (3, 4)


def test_edits_are_reported_and_never_applied(folder, model, cli):
    folder.write({"b.genai.yaml": "edits: '*.md'\nprompt: '{{ city }}'"})
    model.replies = "FILE new.md:\n```\nHello\n```"
    assert "none was applied" in cli(RUN).err
    assert [(edit["path"], edit["applied"]) for edit in records(folder)[0]["edits"]] == [("new.md", False)]
    assert not (folder.root / "new.md").exists()


@pytest.mark.parametrize(("status", "most"), [(401, 10), (404, 10), (400, 55)])
def test_a_fault_of_every_row_stops_the_batch_early(folder, model, cli, status, most):
    folder.write(cities(150))
    model.replies = {"status": status}
    assert "stopped early" in cli(RUN, "--concurrency", "4", code=3).err
    assert len(model.requests) <= most


def test_a_missing_key_is_told_before_any_row(folder, cli, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    assert "needs a key" in cli(RUN, "--model", "anthropic:claude-haiku-4-5", code=2).err
    assert not (folder.root / "out.jsonl").exists()


def test_max_cost_stops_within_the_limit_and_resumes(folder, model, cli):
    folder.write(cities(60))
    assert "--max-cost" in cli(RUN, "--max-cost", "0.002", code=3).err
    costs = [record["usage"]["cost"] for record in records(folder)]
    assert 0.002 - 2 * costs[0] < sum(costs) <= 0.002 + costs[0]
    cli(RUN)
    assert len(model.requests) == len(records(folder)) == 60


def test_concurrency_backs_off_to_what_the_server_takes(folder, model, cli):
    folder.write(cities(150) | {"promptc.yaml": "retries: 3\n"})
    slots, refused = threading.Semaphore(4), []

    def limited(request):
        if not slots.acquire(blocking=False):
            refused.append(request)
            return {"status": 429, "headers": {"retry-after-ms": "20"}}
        model.closing.wait(0.02)
        slots.release()
        return {"echo": True}

    model.replies = limited
    cli(RUN, "--concurrency", "32")
    assert 0 < len(refused) < 100


def test_concurrency_recovers_and_shrugs_off_stray_refusals():
    window = Window(16)
    for _ in range(100):
        window.narrow()
    assert window.size == 1
    for call in range(300):
        window.widen() if call % 20 else window.narrow()
    assert window.size == 16


@pytest.mark.parametrize(("first", "processes_used"), [("pass", 2), ("parent_process() and os._exit(1)", 1)])
def test_rows_are_shared_with_a_spawned_worker_and_outlive_it(folder, cli, monkeypatch, first, processes_used):
    monkeypatch.setattr(processes, "ROWS_TO_SPAWN", 1)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)
    imports = "import os\nfrom multiprocessing import parent_process\n"
    folder.write({"b.genai.yaml": "python: f.py:f\nparameters: {city: {type: string}}"})
    folder.write({"f.py": f"{imports}def f(city):\n    {first}\n    return [city, os.getpid()]\n"})
    cli(RUN)
    names, pids = zip(*(record["data"] for record in records(folder)), strict=True)
    assert names == ("Oslo", "Rome", "Lima")
    assert len(set(pids)) == processes_used


PRICED = "system: []\nparameters: {price: {type: number}}\nprompt: '{{ price }}'\n"


def test_numbers_may_have_a_decimal_comma_or_marks_for_thousands(folder, cli):
    rows = "id;price\na;1,5\nb;2.250,75\nc;-1\u00a0200\nd;0,125\ne;1,000,000.5\n"
    folder.write({"b.genai.yaml": PRICED, "rows.csv": rows})
    cli(RUN)
    assert texts(folder) == ["1.5", "2250.75", "-1200", "0.125", "1000000.5"]


@pytest.mark.parametrize(("cells", "code"), [("1,200\nb;1", 2), ("1.200\nb;1,5", 2), ("1.200\nb;1.5", 0)])
def test_a_number_that_could_mean_two_things_is_refused(folder, cli, cells, code):
    folder.write({"b.genai.yaml": PRICED, "rows.csv": f"id;price\na;{cells}"})
    assert ("rows.csv:2: 'price' is '1" in cli(RUN, code=code).err) == bool(code)


@pytest.mark.parametrize("line", ['{"city": "a", "city": "b"}', '{"city": "a", "size": 1e999}'])
def test_a_json_row_loses_no_value(folder, cli, line):
    folder.write({"rows.jsonl": line})
    assert "rows.jsonl:1" in cli("batch b rows.jsonl --out out.jsonl", code=2).err


def test_a_resume_notices_a_changed_file_of_a_finished_row(folder, model, cli):
    folder.write({"b.genai.yaml": "prompt: '{{ read(city).content }}'", "Oslo": "1", "Rome": "2", "Lima": "3"})
    model.replies = ["a", "b", {"status": 400}, "c"]
    cli(f"{RUN} --concurrency 1", code=1)
    folder.write({"Lima": "mended"})
    cli(RUN)
    folder.write({"Rome": "other"})
    assert "Rome changed" in cli(RUN, code=2).err
    (folder.root / "out.jsonl").unlink()
    cli(RUN)
    (folder.root / "Oslo").unlink()
    cli(RUN)
    assert len(model.requests) == 7


def test_a_column_gives_each_row_its_files(folder, cli):
    folder.write({"b.genai.yaml": "files: '*.txt'\nprompt: '{% for f in files %}{{ f.content }}{% endfor %}'"})
    folder.write({"a.txt": "A", "b.txt": "B", "rows.csv": "id,Files\n1,b.txt\n2,\n"})
    cli(RUN)
    assert texts(folder) == ["B", "AB"]
    (folder.root.parent / "private.txt").write_text("P")
    for name in ("../private.txt", "../*.txt", "-"):
        folder.write({"rows.csv": f"files\n{name}\n"})
        assert "rows.csv:2" in cli(CSV, code=2).err


def test_a_column_that_nearly_fits_an_optional_parameter_is_pointed_out(folder, cli):
    folder.write({"b.genai.yaml": "parameters: {days: 2}\nprompt: '{{ city }} {{ days }}'"})
    folder.write({"rows.csv": "city,dayz\nOslo,3\n"})
    assert "did you mean 'dayz'" in cli(RUN).err


def test_a_file_that_the_rows_own_step_writes_is_no_change(folder, model, cli):
    steps = "steps: [{id: a, python: 'w.py:f', with: {city: '{{ city }}'}}]\n"
    folder.write({"b.genai.yaml": steps + "prompt: '{{ read(\"now.txt\").content }}'", "now.txt": "old"})
    folder.write({"w.py": "from pathlib import Path\ndef f(city):\n    Path('now.txt').write_text(city)\n"})
    cli(f"{RUN} --concurrency 1")
    cli(RUN)
    assert len(model.requests) == 3
