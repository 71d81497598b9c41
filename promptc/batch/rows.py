"""A file of rows, matched to a spec's parameters and copied aside, so that it is parsed once and cannot change."""

import hashlib
import json
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

from promptc.batch.numbers import Numbers
from promptc.compiler.program import Program
from promptc.errors import Fault, InputError, suggest
from promptc.spec.values import fit_value
from promptc.workspace import File
from promptc.workspace.headers import count_expected
from promptc.workspace.tables import read_rows

MAX_COLUMNS = 16_000

_NAMES = {"type": "array", "items": {"type": "string"}}


class Row(NamedTuple):
    number: int
    """From 1, counting only the rows that hold something."""
    line: int
    values: dict[str, Any]
    """By parameter name, or by the column's own where it is only carried along."""


class Rows:
    def __init__(self, path: Path, program: Program, given: Collection[str], store: IO[bytes]) -> None:
        """`given` names the variables that have a value without a column. `store` is a scratch file."""
        self.name = str(path)
        self.columns: dict[str, str] = {}
        """Each name in a row's values, with the file's own spelling."""
        self.notes: list[str] = []
        self._parameters = [*program.parameters, *["files"] * _takes_files(program)]
        self._store = store
        self._starts = array("Q", [0])
        hashed, numbers = hashlib.sha256(), Numbers(self.name, program.parameters)
        header: tuple[str, ...] = ()
        names: list[str] = []
        for row in read_rows(path, self.name, self._parameters):
            if header != (columns := tuple(row.values)):
                header, names = columns, self._match(columns, row.line)
            values = json.dumps(numbers.plain(dict(zip(names, row.values.values(), strict=True)), row.line)).encode()
            hashed.update(values)
            self._starts.append(self._starts[-1] + store.write(b"[%d,%b]" % (row.line, values)))
        self.digest = hashed.hexdigest()
        self._check_columns(program, given)
        numbers.refuse_unclear()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> Row:
        self._store.seek(start := self._starts[number - 1])
        return Row(number, *json.loads(self._store.read(self._starts[number] - start).decode()))

    def groups(self, numbers: Iterable[int], most: int, size: int = 2**20) -> Iterator[list[Row]]:
        """These rows in lists of at most `most`, and of about `size` bytes."""
        group: list[Row] = []
        held = 0
        for number in numbers:
            group.append(self[number])
            held += self._starts[number] - self._starts[number - 1]
            if len(group) == most or held >= size:
                yield group
                group, held = [], 0
        if group:
            yield group

    def _match(self, columns: tuple[str, ...], line: int) -> list[str]:
        names: dict[str, str] = {}
        free = [name for name in self._parameters if name not in columns]
        for column in columns:
            fits = [] if column in self._parameters else [name for name in free if count_expected([column], [name])]
            name = fits[0] if len(fits) == 1 else column
            if name in names:
                message = f"{self.name}:{line}: the columns '{names[name]}' and '{column}' both fit '{name}'"
                raise InputError(message, hint="rename one of them")
            names[name] = column
        self.columns = {**self.columns, **names} if names.keys() - self.columns.keys() else self.columns
        if len(self.columns) > MAX_COLUMNS:
            raise InputError(f"{self.name}:{line}: more than {MAX_COLUMNS:,} columns")
        return list(names)

    def _check_columns(self, program: Program, given: Collection[str]) -> None:
        if not self:
            raise InputError(f"{self.name}: has no rows", hint="a table needs a header, and a row under it")
        carried = [column for name, column in self.columns.items() if name not in self._parameters]
        found = f"its columns are: {', '.join(list(self.columns.values())[:20])}"
        lacking = [
            Fault(f"{self.name}: no column for '{name}'", hint=suggest(name, carried) or found)
            for name, parameter in program.parameters.items()
            if parameter.required and name not in self.columns and name not in given
        ]
        if lacking:
            raise InputError(lacking)
        if len(carried) == len(self.columns) and "*" not in program.spec.task.uses:
            takes = ", ".join(self._parameters) or "no variables"
            message = f"{self.name}: {program.id} reads none of these columns, so every row would ask the same"
            raise InputError(message, hint=f"{found}; {program.id} takes {takes}")
        self.notes = [
            f"{self.name}: no column for '{name}', so every row has its default; {hint}"
            for name in program.parameters
            if name not in self.columns and name not in given and (hint := suggest(name, carried))
        ]


def _takes_files(program: Program) -> bool:
    task = program.spec.task
    return "files" not in program.parameters and (bool(task.files) or "files" in task.uses)


class Cells:
    """Decides what a row's cells mean as variables."""

    def __init__(self, program: Program, given: Mapping[str, Any]) -> None:
        self._parameters, self._given = program.parameters, given
        self._declared = program.spec.task.parameters or {}
        self._sample = program.spec.sample
        self._project = program.project if _takes_files(program) else None
        self._reads_any = "*" in program.spec.task.uses

    def files(self, values: Mapping[str, Any]) -> list[File]:
        """What the column `files` names, one on each line. Rows are data, so they reach only into the workspace."""
        if not self._project or not (cell := values.get("files")):
            return []
        listed = cell.splitlines() if isinstance(cell, str) else fit_value(cell, _NAMES, "'files'")
        names, workspace = [name.strip() for name in listed if name.strip()], self._project.workspace
        if "-" in names:
            raise InputError("a row cannot read standard input")
        for name in names:
            workspace.resolve(name.removeprefix("!"), self._project.folder)
        return workspace.inputs(names, self._project.folder) if names else []

    def variables(self, values: Mapping[str, Any]) -> dict[str, Any]:
        variables = dict(values) if self._reads_any else {}
        if self._project:
            variables.pop("files", None)
        for name, parameter in self._parameters.items():
            value = values.get(name)
            if value is not None and (not isinstance(value, str) or value.strip()):
                variables[name] = value
                continue
            variables.pop(name, None)
            if name in self._given:
                continue
            if value is None and name in values and "null" in parameter.schema.get("type", ()):
                variables[name] = None
            elif parameter.required and (name in self._declared or name not in values):
                hint = "fill it in, or give the parameter a default"
                raise InputError(f"'{name}' is {'empty' if name in values else 'missing'}", hint=hint)
            elif parameter.required or (name in self._sample and name in values):
                # A sample's value must not pass for this row's.
                variables[name] = ""
        return variables
