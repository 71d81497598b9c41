"""Trials as JUnit XML: one case for each test and model."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from promptc.evals.cases import Trial
from promptc.evals.summary import Tally, by_test, provenance

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit_report(trials: Sequence[Trial]) -> str:
    tallies = by_test(trials)
    specs: dict[str, list[Tally]] = {}
    for tally in tallies:
        specs.setdefault(tally.trials[0].spec, []).append(tally)
    root = Element("testsuites", _counts("promptc", tallies))
    for spec, tests in specs.items():
        suite = SubElement(root, "testsuite", _counts(spec, tests))
        if note := provenance([trial for tally in tests for trial in tally.trials]):
            SubElement(SubElement(suite, "properties"), "property", name="answers", value=note)
        suite.extend(map(_case, tests))
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _counts(name: str, tallies: Sequence[Tally]) -> dict[str, str]:
    statuses = [tally.status for tally in tallies]
    return {
        "name": name,
        "tests": str(len(tallies)),
        "failures": str(statuses.count("failed") + statuses.count("flaky")),
        "errors": str(statuses.count("error")),
        "time": _time(tallies),
    }


def _time(tallies: Sequence[Tally]) -> str:
    return f"{sum(trial.seconds for tally in tallies for trial in tally.trials):.3f}"


def _case(tally: Tally) -> Element:
    trial = next((trial for trial in tally.trials if trial.status != "passed"), tally.trials[0])
    name, at = trial.test + f" [{trial.model}]" * bool(trial.model), trial.position
    case = Element("testcase", name=name, classname=trial.spec, file=at.path, line=str(at.line), time=_time([tally]))
    if tally.status != "passed":
        message = trial.problems[0].partition("\n")[0]
        if tally.status == "flaky":
            message = f"flaky, passed {tally.passed} of {len(tally.trials)}: {message}"
        problem = SubElement(case, "error" if tally.status == "error" else "failure", message=message)
        problem.text = "\n".join(dict.fromkeys(text for one in tally.trials for text in one.problems))
    if trial.answer:
        SubElement(case, "system-out").text = trial.answer
    return case
