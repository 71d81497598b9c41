"""Reads what the user types, with editing, history and completion."""

from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_state_path
from prompt_toolkit import PromptSession, prompt
from prompt_toolkit.completion import ThreadedCompleter, WordCompleter
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.validation import Validator

from promptc.chat.completion import TurnCompleter
from promptc.compiler.scope import Project


class LineEditor:
    def __init__(self, commands: Mapping[str, str]) -> None:
        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        self._commands = commands
        self._session: PromptSession[str] = PromptSession(
            history=_history(user_state_path("promptc") / "chat-history"),
            key_bindings=keys,
            complete_while_typing=False,
        )

    def read(self, label: str) -> str:
        completer = ThreadedCompleter(TurnCompleter(Project.open(), self._commands))
        return self._session.prompt([("bold ansicyan", f"{label}> ")], completer=completer)

    def pick(self, names: list[str]) -> str:
        """By number or name. Enter alone takes the first."""
        answers = {"": names[0], **{str(number): name for number, name in enumerate(names, 1)}}
        answers |= {name: name for name in names}
        known = Validator.from_callable(lambda text: text.strip() in answers, "Type a number or an id from the list.")
        question = f"Which spec? [{names[0]}] "
        completer = WordCompleter(names, WORD=True)
        return answers[prompt(question, completer=completer, validator=known, validate_while_typing=False).strip()]


def _history(path: Path) -> History:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
