"""A task's `write`, as a proposed edit."""

import shutil
import sys

from promptc.compiler.answer_text import AnswerText, fenced
from promptc.compiler.render import evaluate, render_text
from promptc.compiler.scope import Scope
from promptc.compiler.state import Rendering
from promptc.errors import InputError, RefusedError
from promptc.executor.effects import Effect
from promptc.executor.outcome import Outcome
from promptc.executor.run import Place
from promptc.spec import model
from promptc.spec.templates import uses_in
from promptc.workspace import File, Match

_MARKDOWN = (".md", ".mdx", ".markdown")


def propose_write(write: model.Write, task: model.Task, outcome: Outcome, scope: Scope, place: Place) -> None:
    from promptc.compiler.definitions import DocstringPlace
    from promptc.compiler.results import to_json
    from promptc.executor.edits import Write

    variables = {**scope.variables, "text": AnswerText(outcome.text), "data": outcome.result.data}
    rendering = Rendering(scope._replace(variables=variables))
    target = evaluate(write.to, rendering)
    value = evaluate(write.text, rendering) if write.text else outcome.text
    if value is None:
        hint = "'data' is empty without a schema; use 'text'"
        raise InputError("'text' gives nothing to write", task.position, hint)
    text = to_json(value, 2) if type(value) in (dict, list) else str(value)
    check = tuple(render_text(item, rendering) for item in write.check)
    if check[:1] == ("python",) and not shutil.which("python"):
        # Many systems have only `python3`, and a check that cannot start would roll back every file.
        check = (sys.executable, *check[1:])
    if isinstance(target, DocstringPlace):
        edit = Write(target.path, target.literal(text), target, check)
    elif isinstance(target, Match):
        edit = Write(target.path, text, target, check)
    elif isinstance(target, File | str) and (path := target.path if isinstance(target, File) else target.strip()):
        if write.text is None and isinstance(task.action, model.Prompt) and not path.lower().endswith(_MARKDOWN):
            code = fenced(text, alone=True)
            text = text if code is None else code
        if not text.strip() and (write.text is None or uses_in(write.text)) and _has_content(path, place):
            raise RefusedError(f"{path}: would be emptied, as {task.id} gave no text")
        # Answers come without their last line end, which a text file should have.
        edit = Write(path, text if text.endswith("\n") or not text else f"{text}\n", None, check)
    else:
        raise InputError("'to' must give a path, a file or a grep match", write.to.position(1))
    seen = {file.path: file for file in rendering.seen(None)} | dict(outcome.seen)
    place.effects.append(Effect(edit, scope.edits, task.file_schemas, seen))


def _has_content(path: str, place: Place) -> bool:
    try:
        return bool(place.workspace.read(path).content.strip())
    except InputError:
        return False
