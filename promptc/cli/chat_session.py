"""The loop of `promptc chat`: reads a line, runs its turn and shows what comes back."""

import asyncio
import re
import sys
from dataclasses import replace
from threading import Thread

from rich.console import Console

from promptc.chat.line_editor import LineEditor
from promptc.chat.live_markdown import LiveMarkdown
from promptc.chat.mentions import mentioned_files
from promptc.chat.turn import ChooseSpecError, Turn, plan_turn, spec_choices
from promptc.cli.edits import review_edits
from promptc.cli.findings import show_findings
from promptc.cli.running import running_specs
from promptc.cli.styled import printable, show_error, show_lines, show_note, show_result
from promptc.cli.trace import Trace
from promptc.compiler.scope import Project
from promptc.errors import InputError, PromptcError, suggest
from promptc.executor.events import Event
from promptc.executor.execute import execute
from promptc.executor.options import RunOptions
from promptc.executor.result import IncompleteError, Result
from promptc.models.runtime import load_litellm
from promptc.plan import Plan
from promptc.spec.summaries import Summary

COMMANDS = {
    "/run ID TEXT": "Run that spec once, with the text as its question.",
    "/spec [ID]": "Pick the spec for the turns that follow.",
    "/clear": "Forget the conversation.",
    "/help": "Show the commands.",
    "/exit": "Leave. So does Ctrl-D.",
}
_KEYS = "@PATH attaches a file, Tab completes, Alt-Enter adds a line, and Ctrl-C stops an answer."


class ChatSession:
    def __init__(self, spec: str | None, model: str | None, options: RunOptions) -> None:
        self.spec = spec
        self.model = model
        self.options = options
        self.history: list[dict[str, str]] = []
        self.editor = LineEditor(COMMANDS) if sys.stdin.isatty() and sys.stdout.isatty() else None
        self._told_of_checker = False
        self._runner = asyncio.Runner()
        # The import is done while the user types their first question.
        self._loading = Thread(target=load_litellm)

    def converse(self) -> None:
        """Without a terminal, each line of standard input is a turn, and the first failure ends the chat."""
        with self._runner:
            if self.editor is None:
                for line in sys.stdin:
                    if not self._obey(line.removeprefix("\ufeff").strip()):
                        break
                return
            self._loading.start()
            show_lines([(f"{_KEYS} /help shows the commands.", "dim")])
            while True:
                try:
                    if not self._obey(self.editor.read(self.spec or "").strip()):
                        return
                except EOFError:
                    return
                except KeyboardInterrupt:
                    show_lines([("stopped", "dim")])
                except PromptcError as error:
                    show_error(error)

    def _obey(self, line: str) -> bool:
        """False when the user leaves."""
        match line.split():
            case []:
                pass
            case ["/exit" | "/quit"]:
                return False
            case ["/help"]:
                show_lines([*((f"{usage:<14}{meaning}", "") for usage, meaning in COMMANDS.items()), (_KEYS, "")])
            case ["/clear"]:
                self.history.clear()
                show_lines([("the conversation is forgotten", "dim")])
            case ["/spec"]:
                self.spec = self._pick(spec_choices(Project.open()))
            case ["/spec", name]:
                project = Project.open()
                project.library.find(name, project.folder)
                self.spec = name
            case [word, *_] if word != "/run" and re.fullmatch(r"/\w+", word):
                hint = suggest(word, [usage.split()[0] for usage in COMMANDS if not usage.startswith(word + " ")])
                raise InputError(f"cannot follow '{line[:60]}'", hint=hint or "/help shows the commands")
            case _:
                self._turn(line)
        return True

    def _turn(self, text: str) -> None:
        project = Project.open()
        turn = Turn(text, tuple(self.history), files=mentioned_files(text, project, show_note), spec=self.spec)
        try:
            plan = plan_turn(turn, project, self.model)
        except ChooseSpecError as asked:
            self.spec = self._pick(asked.choices)
            plan = plan_turn(replace(turn, spec=self.spec), project, self.model)
        result = self._run(plan)
        if result.finish_reason == "skipped":
            if not result.skip_reason:
                show_note(f"{plan.id} was skipped: its condition is false")
            return
        self.history += [{"role": "user", "content": turn.question}, {"role": "assistant", "content": result.text}]
        if result.annotations:
            show_findings(result.annotations, project.workspace)
        if result.edits and self.editor:
            review_edits(result.edits, project.workspace, apply=False, quiet=False)
        elif result.edits:
            show_note(f"not written, as only a terminal can approve: {', '.join(edit.path for edit in result.edits)}")

    def _pick(self, choices: list[Summary]) -> str:
        if self.editor is None:
            raise InputError("no spec is picked", hint="name one, as in 'promptc chat assistant', or use /run ID")
        width, columns = max(len(choice.id) for choice in choices), Console().width
        rows = (f"{n:>3}  {c.id:<{width}}  {c.title or c.description}"[:columns] for n, c in enumerate(choices, 1))
        show_lines((row.rstrip(), "") for row in rows)
        return self.editor.pick([choice.id for choice in choices])

    def _run(self, plan: Plan) -> Result:
        answer, trace, streamed = LiveMarkdown(Console(file=sys.stdout)), Trace(quiet=False, keep=False), False

        def on_text(text: str) -> None:
            nonlocal streamed
            streamed = True
            answer.add("\n".join(map(printable, text.replace("\r", "").split("\n"))))

        def on_event(event: Event) -> None:
            if event.kind == "note" and "no checker is set up" in event.label:
                # True of every turn, so it is said once.
                if self._told_of_checker:
                    return
                self._told_of_checker = True
            answer.flush()
            trace(event)

        options = replace(self.options, on_text=on_text if self.editor else None, on_event=on_event)
        if self._loading.is_alive():
            self._loading.join()
        try:
            with running_specs():
                result = self._runner.run(execute(plan, options))
        except IncompleteError as error:
            if self.editor is None:
                raise
            show_error(error)
            result = error.result
        finally:
            answer.flush()
        if self.editor is None:
            show_result(result.text)
        elif not streamed:
            on_text(result.text if result.data is None else f"```json\n{result.text}\n```")
            answer.flush()
        return result
