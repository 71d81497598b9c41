"""A command behaves the same with the warm process as without."""

import json
import os
import signal
import sys

import pytest

from tests.support.warm import ANY_WAY, COLD_EXIT, WARM_ONLY, state, wait_for

COLD = {"PROMPTC_WARM": "0"}
WAITS = "Path('pid.new').write_text(str(os.getpid())); os.rename('pid.new', 'pid')\n"
WAITS += "while not Path('go').exists(): time.sleep(0.01)\nreturn 'done'"


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def started(folder):
    wait_for((folder.root / "pid").exists)
    return int(folder.read("pid"))


@pytest.mark.parametrize(
    "command", ["compile s - --var q=é", "compile s --bad", "compile absent", "check", "list", "run --help"]
)
def test_output_and_exit_code_are_the_same(warm, folder, command):
    folder.write({"s.genai.yaml": "prompt: '{{ q }} {{ def(\"F\", files) }}'", "bad.genai.yaml": "modle: 1"})
    cold = warm.run(*command.split(), program=ANY_WAY, env=COLD, input="ü".encode())
    assert outcome(warm.run(*command.split(), input="ü".encode())) == outcome(cold)


def test_a_specs_python_finds_the_same_process_around_it(warm, probe, tmp_path):
    probe(
        "import signal, tempfile\n"
        "streams = [(s.name, s.encoding, s.line_buffering, s.seekable()) for s in (sys.stdin, sys.__stdout__)]\n"
        "ignored = [n for n in signal.valid_signals() if signal.getsignal(n) == signal.SIG_IGN]\n"
        "names = {k: v for k, v in os.environ.items() if k != 'PROMPTC_WARM'}\n"
        "places = [os.getcwd(), tempfile.gettempdir(), str(Path.home()), sys.path, sys.argv[1:]]\n"
        "return [os.umask(0), time.localtime(0).tm_hour, streams, ignored, places, names]"
    )
    given = {"TZ": "EAST-9", "TMPDIR": str(tmp_path), "HOME": str(tmp_path / "home"), "ODD": "\udcff"}
    cold, served = (
        json.loads(warm.run("run", "probe", program=["nohup", *program], env=given | more, umask=0o027).stdout)
        for program, more in ((ANY_WAY, COLD), (WARM_ONLY, {}))
    )
    assert served == cold and served[:2] == [0o027, 9]


@pytest.mark.parametrize("number", [3, 4, 5, 6, 7, 8, 9, 63])
def test_an_inherited_descriptor_keeps_its_number(warm, folder, number):
    folder.write({"s.genai.yaml": "prompt: '{{ q }}'"})
    script = f'exec "$@" --vars-file /dev/fd/{number} {number}< <(echo "q: inherited")'
    assert "inherited" in warm.run("compile", "s", program=["bash", "-c", script, "bash", *WARM_ONLY]).stdout


def test_a_command_with_a_closed_stream_runs_by_itself(warm):
    closed = ["sh", "-c", 'exec "$@" <&-', "sh"]
    assert warm.run("list", program=[*closed, *WARM_ONLY]).returncode == COLD_EXIT
    assert warm.run("list", program=[*closed, *ANY_WAY]).returncode == 0


def test_a_reader_that_leaves_early_ends_the_command_quietly(warm, folder):
    def cut_off(**way):
        with warm.open("run", "s", **way) as process:
            assert process.stdout.read(4) == b"word"
            process.stdout.close()
            return process.stderr.read(), process.wait()

    folder.write({"s.genai.yaml": "text: \"{{ 'word ' * 100000 }}\""})
    assert cut_off() == cut_off(program=ANY_WAY, env=COLD) == (b"", 1)


def test_a_file_that_a_specs_python_left_open_is_written_out(warm, folder, probe):
    probe("global log\nlog = open('log', 'a')\nlog.write('kept ')\nreturn 'done'")
    warm.run("run", "probe")
    warm.run("run", "probe", program=ANY_WAY, env=COLD)
    assert folder.read("log") == "kept kept "


def test_an_abrupt_exit_keeps_its_code(warm, probe):
    probe("os._exit(42)")
    assert warm.run("run", "probe").returncode == 42


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129), ("SIGKILL", -9)])
def test_a_signal_to_the_client_ends_the_command(warm, folder, probe, name, code):
    probe(WAITS)
    with warm.open("run", "probe") as client:
        command = started(folder)
        client.send_signal(getattr(signal, name))
        assert (*client.communicate(timeout=60), client.returncode) == (b"", b"", code)
    wait_for(lambda: not state(command))


def test_a_killed_command_kills_its_client(warm, folder, probe):
    probe(WAITS)
    with warm.open("run", "probe") as client:
        os.kill(started(folder), signal.SIGKILL)
        assert client.wait(60) == -signal.SIGKILL


def test_the_client_imports_next_to_nothing(warm):
    def imported(*arguments):
        lines = warm.run(*arguments, program=[sys.executable, "-P", "-X", "importtime", "-c"]).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    extra = imported("from promptc.__main__ import main; main()", "list", "--help") - imported("pass")
    assert {name for name in extra if not name.startswith("promptc")} <= {"_socket", "fcntl", "gc"}


def test_tests_and_batches_are_served(warm, folder, model):
    folder.write({"s.genai.yaml": "prompt: '{{ q }}'\ntests: {vars: {q: rain}, keywords: rain}"})
    folder.write({"rows.csv": "q\n" + "".join(f"row-{n}\n" for n in range(300))})
    model.replies = [{"echo": True}]
    assert warm.run("test", "s").returncode == 0
    assert warm.run("batch", "s", "rows.csv", "--out", "out.jsonl").returncode == 0
    rows = [json.loads(line) for line in folder.read("out.jsonl").splitlines()]
    assert {row["row"]: row["text"] for row in rows} == {n + 1: f"row-{n}" for n in range(300)}
