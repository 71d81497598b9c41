"""Tools that read issues, pull requests and their comments."""

from typing import Any

from promptc.tools.context import ToolContext
from promptc.tools.github.client import Json, connect, pick
from promptc.tools.transport import segment


async def list_issues(context: ToolContext, count: int = 20, **filters: Any) -> list[Json]:
    github = await connect(context)
    found = await github.collect("issues", count, keep=lambda issue: "pull_request" not in issue, **filters)
    return [_issue(issue) for issue in found]


async def get_issue(context: ToolContext, number: int) -> Json:
    github = await connect(context)
    return _issue(await github.get(f"issues/{segment(number)}"))


async def list_comments(context: ToolContext, number: int, count: int = 100) -> list[Json]:
    github = await connect(context)
    return [_post(comment, "id") for comment in await github.collect(f"issues/{segment(number)}/comments", count)]


async def list_pulls(context: ToolContext, count: int = 20, **filters: Any) -> list[Json]:
    github = await connect(context)
    return [_pull(pull) for pull in await github.collect("pulls", count, **filters)]


async def get_pull(context: ToolContext, number: int) -> Json:
    github = await connect(context)
    pull = await github.get(f"pulls/{segment(number)}")
    return _pull(pull) | pick(pull, "mergeable", "commits", "additions", "deletions", "changed_files")


async def list_review_comments(context: ToolContext, number: int, count: int = 100) -> list[Json]:
    github = await connect(context)
    comments = await github.collect(f"pulls/{segment(number)}/comments", count)
    return [_post(comment, "id", "path", "line", "in_reply_to_id") for comment in comments]


def _post(item: Json, *names: str) -> Json:
    author = (item.get("user") or {}).get("login")
    return pick(item, *names, "created_at", "html_url") | {"author": author, "body": item.get("body") or ""}


def _issue(issue: Json, *names: str) -> Json:
    return _post(issue, "number", "title", "state", "updated_at", *names) | {
        "labels": [label if isinstance(label, str) else label["name"] for label in issue.get("labels") or ()],
        "assignees": [user["login"] for user in issue.get("assignees") or ()],
    }


def _pull(pull: Json) -> Json:
    return _issue(pull, "draft", "merged_at") | {"head": pull["head"]["ref"], "base": pull["base"]["ref"]}
