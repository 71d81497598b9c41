"""Reads a spec's tests, from the spec itself and from files, and finds their faults."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from promptc.compiler.scope import Project
from promptc.documents.document import Document, Pointer
from promptc.documents.reader import read_document
from promptc.documents.validation import validate
from promptc.errors import Fault, InputError, Position
from promptc.evals.cases import Case, Check, listed
from promptc.evals.check_reader import read_assert
from promptc.evals.values import Values, beside, names_in
from promptc.spec.model import Spec

_WORDS = {"keywords": "keyword", "forbidden": "forbidden", "rubrics": "rubric", "facts": "fact"}
_TABLES = (".csv", ".tsv", ".xlsx")
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Suite:
    cases: tuple[Case, ...]

    @property
    def faults(self) -> list[Fault]:
        return [fault for case in self.cases for fault in case.faults]


def read_suite(spec: Spec, project: Project) -> Suite:
    """A test or a file that cannot be read is a case with faults, so that the others can run."""
    document, folder = spec.document, spec.path.parent
    if "tests" not in document.data:
        return Suite(())
    # A YAML spec was held to the schema when it was read.
    if spec.path.suffix.lower() == ".prompty":
        document = replace(document, data={"tests": document.data["tests"]})
        if faults := validate(document, "spec"):
            return Suite((Case("tests", document.position(("tests",)), folder, {}, faults=tuple(faults)),))
    cases: list[Case] = []
    for pointer, entry in _entries(document.data["tests"], ("tests",)):
        if isinstance(entry, dict):
            cases.append(_case(entry, document, pointer, folder, spec, project))
            continue
        at = document.position(pointer)
        try:
            cases += _file_cases(entry, spec, project)
        except InputError as error:
            faults = error.faults_at(at)
            cases.append(Case(entry, at, folder, {}, faults=tuple(faults)))
    return Suite(tuple(_named_apart(cases)))


def _entries(value: Any, pointer: Pointer) -> list[tuple[Pointer, Any]]:
    if isinstance(value, list):
        return [((*pointer, index), entry) for index, entry in enumerate(value)]
    return [(pointer, value)]


def _file_cases(entry: str, spec: Spec, project: Project) -> list[Case]:
    path = beside(entry, spec.path.parent, project)
    name, suffix = project.library.name(path), path.suffix.lower()
    if suffix in _TABLES:
        from promptc.evals.table_tests import table_tests

        cases = [_case(test, at, (), path.parent, spec, project) for at, test in table_tests(path, name, spec)]
        # The columns have been checked, and one row's asserts may be all that reads one.
        cases = [replace(case, for_checks=frozenset(case.given["vars"])) for case in cases]
    elif suffix in (".yaml", ".yml", ".json"):
        document = _under_tests(read_document(path, name))
        if document.data["tests"] and (faults := validate(document, "spec")):
            raise InputError(faults)
        entries = _entries(document.data["tests"] or [], ("tests",))
        if nested := [pointer for pointer, test in entries if not isinstance(test, dict)]:
            raise InputError("a file of tests holds tests, and cannot name other files", document.position(nested[0]))
        cases = [_case(test, document, pointer, path.parent, spec, project) for pointer, test in entries]
    else:
        raise InputError(f"tests cannot be read from {entry}", hint=f"use .yaml, .json, {', '.join(_TABLES)}")
    if not cases:
        raise InputError(f"{name} holds no test")
    return cases


def _under_tests(document: Document) -> Document:
    if isinstance(document.data, dict) and list(document.data) == ["tests"]:
        return document
    values, keys = ({("tests", *at): span for at, span in spans.items()} for spans in (document.values, document.keys))
    return Document(document.source, {"tests": document.data}, values, keys)


def _case(
    test: Mapping[str, Any], where: Document | Position, pointer: Pointer, folder: Path, spec: Spec, project: Project
) -> Case:
    def at(inner: Pointer) -> Position:
        return where.position(inner) if isinstance(where, Document) else where

    checks, faults, read = [], [], set[str]()
    for key, kind in _WORDS.items():
        for inner, text in _entries(test.get(key, []), (*pointer, key)):
            checks.append(Check(kind, text))
            if not text.strip():
                faults.append(Fault(f"an entry of '{key}' is empty", at(inner)))
    for inner, entry in _entries(test.get("asserts", []), (*pointer, "asserts")):
        try:
            checks.append(read_assert(entry, Values(spec, project, folder, test.get("vars", {}))))
            texts = [text for text in listed(entry.get("value")) if isinstance(text, str)]
            read.update(re.findall(r"\w+", checks[-1].source), *map(names_in, texts))
        except InputError as error:
            faults += [replace(fault, position=at(inner)) for fault in error.faults]
    if not checks and not faults:
        hint = "add keywords, forbidden, asserts, rubrics or facts"
        faults.append(Fault("this test has no check, so it could never fail", at(pointer), hint))
    return Case(_name(test, checks), at(pointer), folder, test, tuple(checks), tuple(faults), frozenset(read))


def _name(test: Mapping[str, Any], checks: list[Check]) -> str:
    """Not its number, which would part it from its recording when a test is put before it."""
    inputs = [f"{name}={value}" for name, value in test.get("vars", {}).items()] + listed(test.get("files"))
    made = ", ".join(inputs or map(str, checks[:1])) or "test"
    made = made if len(made) <= _LONGEST_NAME else made[: _LONGEST_NAME - 1] + "…"
    return " ".join((test.get("description", "").strip() or made).split())


def _named_apart(cases: list[Case]) -> Iterator[Case]:
    counts: dict[str, int] = {}
    for case in cases:
        name = case.name
        while name in counts:
            counts[case.name] += 1
            name = f"{case.name} ({counts[case.name]})"
        counts[name] = 1
        yield replace(case, name=name)
