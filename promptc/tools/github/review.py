"""Findings as comments on the lines of a pull request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from promptc.answers.annotations import Annotation
from promptc.errors import InputError
from promptc.tools.github.client import GitHub, GitHubError, Json
from promptc.tools.github.sections import Section, close_fence
from promptc.workspace import Workspace

_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")

Place = tuple[str, int]
"""A file, and the last line that a comment is about."""


class _Line(NamedTuple):
    hunk: int
    text: str


@dataclass(frozen=True)
class _Thread:
    start: int
    findings: list[Annotation]

    @property
    def text(self) -> str:
        return "\n\n".join(f"**{found.severity}**: {close_fence(found.message)}" for found in self.findings)


async def publish_review(
    github: GitHub,
    pull: Json,
    section: Section,
    findings: Sequence[Annotation],
    workspace: Workspace,
    login: str | None,
) -> list[Annotation]:
    """Brings this spec's line comments up to date, and returns the findings that have no place among them."""
    number = pull["number"]
    threads, outside = _place(findings, await github.collect(f"pulls/{number}/files"), workspace)
    comments = await github.collect(f"pulls/{number}/comments")
    answered = {comment.get("in_reply_to_id") for comment in comments}
    stale = []
    for comment in comments:
        if comment.get("in_reply_to_id") or not section.owns(comment, login):
            continue
        if thread := threads.pop((comment["path"], comment.get("line") or 0), None):
            if (body := section.put(comment["body"], thread.text)) != comment["body"]:
                await github.change("PATCH", f"pulls/comments/{comment['id']}", {"body": body})
        elif comment["id"] not in answered and section.is_all_of(comment["body"]):
            stale.append(comment["id"])
    if threads and not await _post(github, pull, section, threads):
        outside += [found for thread in threads.values() for found in thread.findings]
    for comment_id in stale:
        await github.change("DELETE", f"pulls/comments/{comment_id}")
    return outside


async def _post(github: GitHub, pull: Json, section: Section, threads: dict[Place, _Thread]) -> bool:
    comments = [
        {"path": path, "line": line, "side": "RIGHT", "body": section.put("", thread.text)}
        | ({"start_line": thread.start, "start_side": "RIGHT"} if thread.start < line else {})
        for (path, line), thread in threads.items()
    ]
    review = {"commit_id": pull["head"]["sha"], "event": "COMMENT", "body": "Findings from promptc."}
    try:
        await github.change("POST", f"pulls/{pull['number']}/reviews", review | {"comments": comments})
    except GitHubError as error:
        if error.status != 422:
            raise
        github.on_note(f"the new findings go into the summary, because {error}")
        return False
    return True


def _place(
    findings: Sequence[Annotation], files: list[Json], workspace: Workspace
) -> tuple[dict[Place, _Thread], list[Annotation]]:
    named = {found.file for found in findings}
    diffs = {file["filename"]: _shown(file, workspace) for file in files if file["filename"] in named}
    threads: dict[Place, _Thread] = {}
    outside = []
    for found in findings:
        path, start = found.file or "", found.line or 0
        lines = diffs.get(path, {})
        if start not in lines:
            outside.append(found)
            continue
        # GitHub refuses a range that leaves its hunk.
        end = max(start, found.end_line or 0)
        end = end if end in lines and lines[end].hunk == lines[start].hunk else start
        threads.setdefault((path, end), _Thread(start, [])).findings.append(found)
    return threads, outside


def _shown(file: Json, workspace: Workspace) -> dict[int, _Line]:
    """The lines of a file's diff that read the same in the workspace, which may hold another commit."""
    lines = _new_side(file.get("patch") or "")
    try:
        local = dict(enumerate(workspace.read(file["filename"]).unredacted.split("\n"), 1))
    except InputError:
        return lines
    return {number: line for number, line in lines.items() if local.get(number) == line.text.strip("\r\ufeff")}


def _new_side(patch: str) -> dict[int, _Line]:
    lines, hunk, number = {}, 0, 0
    for row in patch.split("\n"):
        if head := _HUNK.match(row):
            hunk = number = int(head[1])
        elif row.startswith((" ", "+")):
            lines[number] = _Line(hunk, row[1:])
            number += 1
    return lines
