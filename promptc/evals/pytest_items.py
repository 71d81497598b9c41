"""A spec's tests as pytest items."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from promptc.compiler.scope import Project
from promptc.errors import InputError
from promptc.evals.recording_file import recording_path
from promptc.evals.runner import Mode, Subject, Trials, load_subject, may_have_tests, run_subjects
from promptc.evals.summary import provenance
from promptc.workspace import Workspace

_PROJECTS = pytest.StashKey[dict[Path, Project]]()


class SpecFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        path, asked = self.path.resolve(), self.config.getoption("promptc")
        mode: Mode = "replay" if asked == "replay" or (asked == "auto" and recording_path(path).exists()) else "live"
        projects, root = self.config.stash.setdefault(_PROJECTS, {}), self.config.rootpath
        # Outside git, the workspace is where pytest has its root, not each spec's own folder.
        found = Workspace.find(path).root
        root = found if (found / ".git").exists() or not path.is_relative_to(root) else root
        try:
            project = projects[root] = projects.get(root) or Project.open(root)
            if not may_have_tests(path, project):
                return
            subject = load_subject(path, project, mode)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for case in subject.cases:
            kept = [
                replace(one, takes={case.name: one.takes[case.name]})
                for one in subject.sessions
                if case.name in one.takes
            ]
            alone = Subject(subject.program, (case,), kept)
            yield SpecTest.from_parent(self, name=case.name, subject=alone, project=project, mode=mode)


class SpecTest(pytest.Item):
    def __init__(self, *, subject: Subject, project: Project, mode: Mode, **given: Any) -> None:
        super().__init__(**given)
        self.subject, self.project, self.mode = subject, project, mode

    def runtest(self) -> None:
        (trial,) = asyncio.run(run_subjects([self.subject], self.project, Trials(self.mode)))
        if note := provenance([trial]):
            self.user_properties.append(("answers", note))
        if trial.status != "passed":
            answer = [f"The answer:\n{trial.answer}"] if trial.answer else []
            pytest.fail("\n".join([*trial.problems, *answer]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        at = self.subject.cases[0].position
        return self.project.workspace.root / at.path, at.line - 1, self.name
