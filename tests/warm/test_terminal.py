"""Commands typed at a real shell, on a real terminal."""

import os
import select
import shlex
import sys

import pytest

from tests.support.warm import ANY_WAY, COLD_EXIT, WARM_ONLY, Warm, state, wait_for

WAITS = "Path('pid').write_text(str(os.getpid())); print('waiting')\n"
WAITS += "while not Path('go').exists(): time.sleep(0.01)\nreturn 'finished'"


class Shell:
    def __init__(self, warm):
        self.terminal, inner = os.openpty()
        self.shown = ""
        login = "import os; os.login_tty(0); os.execlp('bash', 'bash', '--norc', '--noediting', '-ib')"
        environment = {"PS1": "", "TERM": "xterm", "NO_COLOR": "", "HISTFILE": ""}
        self.process = warm.open(program=[sys.executable, "-c", login], env=environment, stdin=inner)
        os.close(inner)
        (warm.root / "served").write_text(f'exec {shlex.join(WARM_ONLY)} "$@"')
        self.type(f"stty -echo; alias promptc='sh {warm.root}/served'\n")

    def type(self, keys):
        os.write(self.terminal, keys.encode())

    def expect(self, text):
        """All that was shown up to a text."""

        def read():
            if select.select([self.terminal], [], [], 0)[0]:
                self.shown += os.read(self.terminal, 65536).decode()
            return text in self.shown

        wait_for(read)
        before, _, self.shown = self.shown.partition(text)
        return before

    def code(self):
        self.type("printf 'co''de %s;' $?\n")
        self.expect("code ")
        return int(self.expect(";"))

    def close(self):
        if self.process.poll() is None:
            os.close(self.terminal)
            self.process.communicate(timeout=60)


@pytest.fixture(scope="module")
def session():
    with Warm() as warm:
        shell = Shell(warm)
        try:
            shell.type(f"{shlex.join(ANY_WAY)} list --help\n")
            wait_for(lambda: shell.code() == 0 and (shell.type("promptc list --help\n") or shell.code() != COLD_EXIT))
            yield warm, shell
        finally:
            shell.close()


@pytest.fixture
def shell(session, folder, model):
    shell = session[1]
    settings = {**model.environ, "XDG_CONFIG_HOME": os.environ["XDG_CONFIG_HOME"]}
    shell.type(f"cd {folder.root}; export {shlex.join(map('='.join, settings.items()))}\n")
    assert shell.code() == 0
    return shell


def test_an_edit_is_shown_in_colour_and_asked_about(shell, folder, model):
    folder.write({"s.genai.yaml": "edits: ['*.txt']\nprompt: Write"})
    model.replies = ["FILE a.txt:\n```\nnew\n```"]
    shell.type("promptc run s\n")
    assert "\x1b[32m" in shell.expect("Create a.txt? [y/N]")
    shell.type("y\n")
    wait_for((folder.root / "a.txt").exists)
    assert shell.code() == 0 and model.requests[0]["stream"]


def test_a_specs_python_has_the_terminal_and_its_size(shell, probe):
    probe("import getpass\nos.close(os.open('/dev/tty', 0))\nreturn f'{getpass.getpass()} {os.get_terminal_size()[0]}'")
    shell.type("stty cols 57; promptc run probe\n")
    shell.expect("Password:")
    shell.type("typed\n")
    shell.expect("typed 57")
    assert shell.code() == 0


def test_ctrl_c_interrupts_once(shell, folder):
    count = "signal.signal(signal.SIGINT, lambda *_: print('caught', flush=True))\n    print('waiting')"
    wait = "while not os.path.exists('go'): time.sleep(0.01)\n    return 'finished'"
    code = f"import os, signal, time\nasync def f():\n    {count}\n    {wait}\n"
    folder.write({"s.genai.yaml": "python: s.py:f", "s.py": code})
    shell.type("promptc run s\n")
    shell.expect("waiting")
    shell.type("\x03")
    shell.expect("caught")
    folder.write({"go": ""})
    assert "caught" not in shell.expect("finished")
    assert shell.code() == 0


def test_ctrl_c_ends_a_command(shell, folder, probe):
    probe(WAITS)
    shell.type("promptc run probe\n")
    shell.expect("waiting")
    shell.type("\x03")
    wait_for(lambda: not state(folder.read("pid")))
    assert shell.code() == 130


def test_ctrl_z_stops_the_command_and_fg_resumes_it(shell, folder, probe):
    probe(WAITS)
    shell.type("promptc run probe\n")
    shell.expect("waiting")
    shell.type("\x1a")
    shell.expect("Stopped")
    wait_for(lambda: state(folder.read("pid")) == "T")
    folder.write({"go": ""})
    shell.type("fg\n")
    shell.expect("finished")
    assert shell.code() == 0


def test_a_command_in_the_background_does_not_take_what_is_typed(shell, probe):
    probe("return 'read ' + input()")
    shell.type("promptc run probe &\n")
    shell.expect("Stopped")
    shell.type("fg\nthis\n")
    shell.expect("read this")
    assert shell.code() == 0


def test_closing_the_terminal_ends_its_command_and_its_warm_process(session, shell, folder, probe):
    probe(WAITS)
    [resident] = session[0].residents()
    shell.type("promptc run probe\n")
    shell.expect("waiting")
    shell.close()
    wait_for(lambda: not state(folder.read("pid")) and not state(resident))
