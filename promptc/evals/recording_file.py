"""The file beside a spec that holds the recordings of its tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from promptc.executor.recordings import Entry
from promptc.executor.store import damaged, digest, kept_reply, read_store, write_store
from promptc.models.catalog import ModelInfo
from promptc.request import Usage
from promptc.spec.reader import spec_id
from promptc.workspace.walk import RECORDING_SUFFIX

_HEADING = "# Written by `promptc test --record`, and read by `promptc test --replay`.\n"


@dataclass(frozen=True)
class Take:
    """One recorded run of one test."""

    entries: list[Entry]
    finished: list[int]
    usage: Usage
    seconds: float


@dataclass(frozen=True)
class Session:
    """The tests that one command recorded with one model."""

    model: str | None
    judge: str | None
    scripted: bool
    pins: Mapping[str, Any]
    takes: Mapping[str, Sequence[Take]]


def recording_path(spec: Path) -> Path:
    return spec.with_name(f"{spec_id(spec.name)}{RECORDING_SUFFIX}")


def read_sessions(path: Path, name: str) -> list[Session]:
    if not path.exists():
        return []
    try:
        return [_session(record) for record in read_store(path, name)["recordings"]]
    except (LookupError, TypeError, ValueError, AttributeError):
        raise damaged(name) from None


def write_sessions(path: Path, new: Sequence[Session], old: Sequence[Session], tests: Sequence[str]) -> None:
    """A test that was not recorded now keeps its earlier recording, while the spec still has that test."""
    renewed = {(session.model, name) for session in new for name in session.takes}
    kept = [
        replace(one, takes={n: one.takes[n] for n in tests if n in one.takes and (one.model, n) not in renewed})
        for one in old
    ]
    sessions = sorted((session for session in (*new, *kept) if session.takes), key=lambda one: one.model or "")
    write_store(path, {"recordings": [_session_record(session) for session in sessions]}, _HEADING)


def _session(record: Mapping[str, Any]) -> Session:
    given = record["pins"]
    pins = {key: dict(given[key]) for key in ("aliases", "variables", "options")}
    models = {model: vars(ModelInfo(**info)) for model, info in given["models"].items()}
    return Session(
        record.get("model"),
        record.get("judge"),
        record["answers"] == "scripted",
        {**pins, "models": models, "concurrency": max(1, int(given["concurrency"]))},
        {name: [_take(take) for take in takes] for name, takes in record["tests"].items()},
    )


def _session_record(session: Session) -> dict[str, Any]:
    return {
        "answers": "scripted" if session.scripted else "model",
        **{key: value for key, value in (("model", session.model), ("judge", session.judge)) if value},
        "pins": session.pins,
        "tests": {name: [_take_record(take) for take in takes] for name, takes in session.takes.items()},
    }


def _take(record: Mapping[str, Any]) -> Take:
    entries: list[Entry] = []
    for entry in record["calls"]:
        request = dict(entry["request"])
        if "continues" in request:
            before = entries[request["continues"] - 1]["request"]
            request = before | {"messages": before["messages"] + request["messages"]}
        if "error" not in entry and "answer" in entry:
            kept_reply(entry["answer"])
        digest(request)
        entries.append(entry | {"request": request})
    cost = None if record["cost"] is None else float(record["cost"])
    usage = Usage(int(record["inputTokens"]), int(record["outputTokens"]), cost)
    finished = [number - 1 for number in record.get("finished", range(1, len(entries) + 1))]
    return Take(entries, finished, usage, float(record["seconds"]))


def _take_record(take: Take) -> dict[str, Any]:
    """A later turn names the call that it continues, and lists only its new messages."""
    numbers: dict[str, int] = {}
    calls = []
    for number, entry in enumerate(take.entries, 1):
        request, messages = entry["request"], entry["request"].get("messages", [])
        said = max((index for index, message in enumerate(messages) if message["role"] == "assistant"), default=0)
        before = numbers.get(digest(request | {"messages": messages[:said]})) if said else None
        numbers[digest(request)] = number
        calls.append(entry | {"request": {"continues": before, "messages": messages[said:]}} if before else entry)
    usage, in_order = take.usage, take.finished == sorted(take.finished)
    return {
        "seconds": take.seconds,
        "cost": usage.cost,
        "inputTokens": usage.input_tokens,
        "outputTokens": usage.output_tokens,
        **({} if in_order else {"finished": [index + 1 for index in take.finished]}),
        "calls": calls,
    }
