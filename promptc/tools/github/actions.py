"""Tools that read GitHub Actions: workflows, runs, jobs and logs."""

import io
import re
from collections import deque
from datetime import UTC, datetime

from promptc.errors import InputError, RunError
from promptc.tools.context import ToolContext
from promptc.tools.github.client import GitHubError, Json, connect, pick
from promptc.tools.transport import segment

_RUN_FIELDS = ("id", "name", "display_title", "workflow_id", "run_number", "event", "status", "conclusion")
_RUN_ORIGIN = ("head_branch", "head_sha", "created_at", "html_url")
_FAILED = ("failure", "timed_out")
_MOST_LOGS = 10
# Times and colours cost tokens, and make every line of two logs differ.
_NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[\d;?]*[A-Za-z]")


async def list_workflows(context: ToolContext, count: int = 100) -> list[Json]:
    github = await connect(context)
    workflows = await github.collect("actions/workflows", count, key="workflows")
    return [pick(workflow, "id", "name", "path", "state") for workflow in workflows]


async def list_runs(
    context: ToolContext,
    workflow: str | int | None = None,
    branch: str | None = None,
    status: str | None = None,
    before: str | None = None,
    count: int = 20,
) -> list[Json]:
    github = await connect(context)
    name = str(workflow or "").removeprefix(".github/workflows/")
    path = f"actions/workflows/{segment(name)}/runs" if name else "actions/runs"
    created = f"<{_utc(before)}" if before else None
    runs = await github.collect(path, count, key="workflow_runs", branch=branch, status=status, created=created)
    return [pick(run, *_RUN_FIELDS, *_RUN_ORIGIN) for run in runs]


async def get_run(context: ToolContext, run_id: int) -> Json:
    github = await connect(context)
    return pick(await github.get(f"actions/runs/{segment(run_id)}"), *_RUN_FIELDS, *_RUN_ORIGIN)


async def list_jobs(context: ToolContext, run_id: int, count: int = 100) -> list[Json]:
    github = await connect(context)
    return [
        pick(job, "id", "name", "status", "conclusion", "html_url")
        | {"failed_steps": [step["name"] for step in job.get("steps") or () if step.get("conclusion") in _FAILED]}
        for job in await github.collect(f"actions/runs/{segment(run_id)}/jobs", count, key="jobs")
    ]


async def get_job_log(context: ToolContext, job_id: int, tail: int = 300) -> str:
    github = await connect(context)
    log = await github.download(f"actions/jobs/{segment(job_id)}/logs")
    last = deque(enumerate(io.TextIOWrapper(io.BytesIO(log), "utf-8", "replace")), maxlen=tail)
    skipped = f"[{last[0][0]} earlier lines left out]\n" if last and last[0][0] else ""
    return skipped + "".join(_NOISE.sub("", line) for _, line in last)


async def get_run_logs(context: ToolContext, run_id: int, jobs: list[str] | None = None, tail: int = 300) -> str:
    ran = [job for job in await list_jobs(context, run_id, 1000) if job["conclusion"] not in (None, "skipped")]
    if not ran:
        raise RunError(f"no job of run {run_id} has finished, so it has no log")
    if jobs:
        chosen = [job for job in ran if job["name"] in jobs]
    else:
        chosen = [job for job in ran if job["conclusion"] in _FAILED] or ran
    if not chosen:
        return f"Run {run_id} ran none of these jobs. It ran: {', '.join(job['name'] for job in ran)}"
    parts = [
        f"Job {job['name']} ({job['conclusion']}):\n{await _log_of(context, job, tail)}" for job in chosen[:_MOST_LOGS]
    ]
    if rest := chosen[_MOST_LOGS:]:
        parts.append(f"[jobs left out: {', '.join(job['name'] for job in rest)}]")
    return "\n".join(parts)


async def _log_of(context: ToolContext, job: Json, tail: int) -> str:
    """GitHub deletes old logs. A failure cannot be explained without its own, but a good job's is only a help."""
    try:
        return await get_job_log(context, job["id"], tail)
    except GitHubError as error:
        if job["conclusion"] != "success" or error.status not in (404, 410):
            raise
        context.note(f"the log of the good job {job['name']} was left out: {error}")
        return "[this log is not available; it may have expired]\n"


def _utc(text: str) -> str:
    """GitHub answers a time that it cannot read with an empty list, so it is read here."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"'{text}' is not an ISO 8601 time, such as 2026-05-01T12:00:00Z") from None
    return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%dT%H:%M:%SZ}"
