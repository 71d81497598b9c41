import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer
from tests.support.sample_files import write
from tests.support.warm import ANY_WAY, COLD_EXIT, WARM_ONLY, wait_for

SPEC = "system: []\nprompt: \"spec-N {{ word }} {{ read('note.txt').content }} {{ files[0].content }}\""


def test_200_commands_16_at_a_time_see_nothing_of_one_another(warm, folder):
    def run(number):
        root, server = folder.root / str(number), servers[number % len(servers)]
        settings = {"OPENAI_API_KEY": f"key-{number}", "OPENAI_BASE_URL": server.url}
        files = {"ask.genai.yaml": SPEC.replace("N", str(number)), "note.txt": f"note-{number}"}
        environment = {"PROMPTC_MODEL_LARGE": f"openai:model-{number}", **settings}
        if number % 2:
            files[".env"] = "".join(f"{name}={value}\n" for name, value in settings.items())
            environment |= dict.fromkeys(settings, "")
        write(root, files)
        arguments = ["run", "ask", "-", "--var", f"word=word-{number}"]
        return warm.run(*arguments, cwd=root, env=environment, input=f"piped-{number}".encode())

    echo = [{"echo": True}]
    with ModelServer(echo) as one, ModelServer(echo) as two, ModelServer(echo) as three:
        servers = [one, two, three]
        with ThreadPoolExecutor(16) as pool:
            results = list(pool.map(run, range(200)))

    for n, done in enumerate(results):
        assert (done.returncode, done.stdout) == (0, f"spec-{n} word-{n} note-{n} piped-{n}\n"), done
        assert re.findall(r"model-(\d+)", done.stderr) == [str(n)]
    for index, server in enumerate(servers):
        marks = [
            re.findall(r"(?:key|model|spec|word|note|piped)-(\d+)", json.dumps(sent))
            for sent in zip(server.requests, server.headers, strict=True)
        ]
        assert sorted(marks) == sorted([str(n)] * 6 for n in range(index, 200, len(servers)))


def memory_holds(process, text):
    with Path(f"/proc/{process}/mem").open("rb", buffering=0) as memory:
        for line in Path(f"/proc/{process}/maps").read_text().splitlines():
            span, rights = line.split()[:2]
            start, end = (int(edge, 16) for edge in span.split("-"))
            if rights.startswith("rw"):
                with suppress(OSError):
                    if text.encode() in os.pread(memory.fileno(), end - start, start):
                        return True
    return False


def test_the_resident_holds_nothing_of_the_command_that_started_it_or_of_later_ones(installation, folder, model):
    secret = "zq81-only-the-caller-knows"
    folder.write({f"{secret}/s.genai.yaml": f"prompt: {secret}"})
    model.replies = [{"echo": True}]
    installation.stop()
    keys = dict.fromkeys(["OPENAI_API_KEY", "PYTHON_API_TOKEN"], f"{secret}-key")
    command = {"cwd": folder.root / secret, "env": keys}
    assert secret in installation.run("run", "s", program=ANY_WAY, **command).stdout
    wait_for(lambda: installation.run("run", "s", **command).returncode == 0)
    [resident] = installation.residents()
    assert Path(f"/proc/{resident}/cwd").readlink() == Path("/")
    try:
        assert memory_holds(resident, str(installation.code))
    except PermissionError:
        pytest.skip("this kernel lets no process read another's memory")
    assert not memory_holds(resident, secret)


def test_what_one_command_changes_is_gone_for_the_next(warm, probe):
    probe(
        "import random, tempfile, fastuuid\n"
        "found = [os.environ.get('LEFT'), getattr(sys, 'left', None)]\n"
        "os.environ['LEFT'] = sys.left = 'behind'\n"
        "return [found, random.random(), str(fastuuid.uuid4()), next(tempfile._get_candidate_names())]"
    )
    first, second = (json.loads(warm.run("run", "probe").stdout) for _ in range(2))
    assert first[0] == second[0] == [None, None]
    assert all(one != other for one, other in zip(first[1:], second[1:], strict=True))


@pytest.mark.parametrize(
    "wrapper",
    [
        ["nice", "-n", "1"],
        ["sh", "-c", 'ulimit -S -f 99999; exec "$@"', "sh"],
        ["setpriv", "--no-new-privs"],
        ["unshare", "--user", "--map-current-user", "--net"],
        ["unshare", "--user", "--map-current-user", "--mount"],
        ["env", "PYTHONHASHSEED=7"],
        ["env", "SSL_CERT_FILE=/another/bundle.pem"],
        ["env", "LITELLM_LOG=DEBUG"],
        ["env", "REQUEST_TIMEOUT=7"],
    ],
    ids=lambda wrapper: " ".join(wrapper)[-24:],
)
def test_a_command_with_other_limits_or_import_settings_is_not_served(warm, wrapper):
    show = ["sh", "-c", "grep NoNewPrivs /proc/self/status"]
    if subprocess.run(["env", *wrapper, "true"], capture_output=True).returncode:
        pytest.skip(f"{wrapper[0]} does not work here")
    if wrapper[0] == "setpriv" and b"1" in subprocess.check_output(show):
        pytest.skip("the tests already run that way")
    assert warm.run("list", program=[*wrapper, *WARM_ONLY]).returncode == COLD_EXIT


def test_everyday_variables_do_not_rule_the_warm_process_out(warm, tmp_path):
    names = ["NO_COLOR", "DEBUG", "TERM", "EDITOR", "ANTHROPIC_API_KEY", "OPENAI_API_VERSION", "AZURE_OPENAI_ENDPOINT"]
    names += ["HTTPS_PROXY", "NO_PROXY", "GITHUB_TOKEN", "AWS_PROFILE", "COLUMNS"]
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME"], str(tmp_path))
    assert warm.run("list", env=dict.fromkeys(names, "1") | places).returncode == 0


def test_a_socket_in_a_folder_that_others_may_enter_is_not_used(warm):
    assert warm.sockets.stat().st_mode & 0o777 == 0o700
    warm.sockets.chmod(0o755)
    try:
        assert warm.run("list").returncode == COLD_EXIT
        assert "is not private to you" in warm.run("doctor", program=ANY_WAY).stdout
    finally:
        warm.sockets.chmod(0o700)


def test_the_resident_itself_turns_away_a_client_that_is_confined_differently(warm):
    connect = (
        "import os, socket, sys; from promptc.warm import channel; os.nice(int(sys.argv[2]))\n"
        "peer = socket.socket(socket.AF_UNIX); peer.connect(sys.argv[1]); print(channel.receive(peer)[0][0])"
    )
    [address] = warm.sockets.glob("*.socket")
    program = [sys.executable, "-P", "-c", connect, str(address)]
    assert [warm.run(step, program=program).stdout for step in "01"] == ["ready\n", "ended\n"]
