import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.warm import ANY_WAY, COLD_EXIT, Warm, state, wait_for

COUNTS = "with open('runs', 'a') as runs: runs.write(f'{os.getpid()}\\n')\n"
COUNTS += "while not Path('go').exists(): time.sleep(0.01)\nreturn 'done'"


def runs(folder):
    return folder.read("runs").split() if (folder.root / "runs").exists() else []


def doctor(warm, **env):
    return warm.run("doctor", program=ANY_WAY, env=env).stdout.partition("warm process")[2]


def test_doctor_shows_it_and_stop_stops_it(warm):
    [resident] = warm.residents()
    assert f"ready (process {resident})" in doctor(warm)
    assert "not used while LITELLM_LOG is set" in doctor(warm, LITELLM_LOG="DEBUG")
    assert "off (CI is set)" in doctor(warm, CI="true")
    assert warm.stop() == f"stopped the warm process {resident}\n"
    assert list(warm.sockets.iterdir()) == []
    assert "not running" in doctor(warm) and warm.stop() == "no warm process is running\n"


@pytest.mark.parametrize(
    ("command", "env"),
    [("list", {"PROMPTC_WARM": "0"}), ("list", {"CI": "true"}), ("chat --help", {}), ("serve --help", {})],
)
def test_nothing_is_left_behind_when_it_is_off_or_the_command_is_long_lived(folder, tmp_path, command, env):
    environment = {name: value for name, value in os.environ.items() if name != "CI"}
    environment |= {"XDG_RUNTIME_DIR": str(tmp_path), "PROMPTC_WARM": "1", **env}
    subprocess.run([*ANY_WAY, *command.split()], env=environment, check=True, capture_output=True)
    assert list(tmp_path.glob("promptc-*")) == []


def test_commands_that_end_together_start_one_resident_which_holds_none_of_their_pipes(installation, folder):
    installation.stop()
    reader, writer = os.pipe()
    clients = [installation.open("list", program=ANY_WAY, pass_fds=[writer]) for _ in range(4)]
    os.close(writer)
    for client in clients:
        client.communicate(timeout=60)
    resident = installation.start()
    with os.fdopen(reader) as pipe:
        assert pipe.read() == ""
    assert installation.residents() == [resident]
    assert not any("pipe" in str(link.readlink()) for link in Path(f"/proc/{resident}/fd").iterdir())


def test_a_command_outlives_a_killed_resident_and_runs_once(warm, folder, probe):
    probe(COUNTS)
    with warm.open("run", "probe", program=ANY_WAY) as client:
        wait_for(lambda: runs(folder))
        os.kill(warm.residents()[0], signal.SIGKILL)
        folder.write({"go": ""})
        assert (client.communicate(timeout=60)[0], client.returncode) == (b"done\n", 0)
    assert len(runs(folder)) == 1 and runs(folder) != [str(client.pid)]
    assert warm.run("run", "probe", program=ANY_WAY).stdout == "done\n"


def test_a_command_killed_along_with_the_resident_fails_and_is_not_run_again(warm, folder, probe):
    probe(COUNTS)
    with warm.open("run", "probe", program=ANY_WAY) as client:
        [command], [resident] = wait_for(lambda: runs(folder)), warm.residents()
        os.kill(resident, signal.SIGKILL)
        wait_for(lambda: not state(resident))
        os.kill(int(command), signal.SIGKILL)
        assert b"it was not run again" in client.communicate(timeout=60)[1] and client.returncode == 3
    assert runs(folder) == [command]


def test_a_command_runs_by_itself_when_the_resident_hangs(warm, folder):
    folder.write({"s.genai.yaml": "text: ran"})
    os.kill(warm.residents()[0], signal.SIGSTOP)
    assert warm.run("run", "s", program=ANY_WAY).stdout == "ran\n"
    assert "stopped" in warm.stop()


@pytest.mark.parametrize("file", ["promptc/errors.py", "specs/system/added.txt"])
def test_a_resident_leaves_when_the_installation_changes(warm, file):
    [resident] = warm.residents()
    with (warm.code / file).open("a") as changed:
        changed.write("\n")
    assert warm.run("list").returncode == COLD_EXIT
    wait_for(lambda: not state(resident))


def test_it_leaves_when_idle_but_not_during_a_command(folder, probe):
    probe("time.sleep(5)\nreturn os.getppid()")
    with Warm() as warm:
        server = warm.code / "promptc/warm/resident/server.py"
        assert "IDLE_SECONDS = 600\n" in server.read_text()
        server.write_text(server.read_text().replace("IDLE_SECONDS = 600", "IDLE_SECONDS = 3"))
        resident = warm.start()
        assert int(warm.run("run", "probe").stdout) == resident and warm.residents() == [resident]
        wait_for(lambda: not state(resident))
        assert list(warm.sockets.iterdir()) == []


def test_one_that_cannot_start_says_why_and_is_not_tried_again_at_once(folder):
    with Warm() as warm:
        (warm.code / "promptc/warm/resident/preload.py").write_text("def preload(folder): raise ValueError('broken')")
        assert warm.run("list", program=ANY_WAY).returncode == 0
        wait_for(lambda: "failed: broken" in doctor(warm))
        [lock] = warm.sockets.glob("*.lock")
        failed = lock.stat().st_mtime_ns
        assert warm.run("list", program=ANY_WAY).returncode == 0 and lock.stat().st_mtime_ns == failed
