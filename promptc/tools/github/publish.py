"""Publishes a run's answer to its pull request. A rerun replaces only what the same spec wrote before."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from promptc.answers.annotations import Annotation, read_annotations
from promptc.settings import Settings
from promptc.tools.github.client import GitHub, GitHubError, Json, open_github
from promptc.tools.github.pull_request import current_pull
from promptc.tools.github.review import publish_review
from promptc.tools.github.sections import Section, close_fence
from promptc.workspace import Workspace
from promptc.workspace.secrets import redact


async def find_pull_request(workspace: Workspace, settings: Settings) -> int:
    """The number of the pull request that `publish` would write to. Fails as that would, and changes nothing."""
    async with open_github(workspace, settings, lambda note: None) as github:
        return int((await current_pull(github, workspace))["number"])


async def publish(
    *,
    spec_id: str,
    text: str,
    annotations: Sequence[Annotation],
    comment: bool,
    description: bool,
    reviews: bool,
    workspace: Workspace,
    settings: Settings,
    on_note: Callable[[str], None],
) -> None:
    def public(words: str) -> str:
        return redact(settings.scrub(words))[0]

    section = Section(spec_id)
    prose = public("\n".join(line for line in text.split("\n") if not read_annotations(line))).strip()
    findings = [replace(found, message=public(found.message)) for found in dict.fromkeys(annotations)]
    async with open_github(workspace, settings, on_note) as github:
        pull = await current_pull(github, workspace)
        number = pull["number"]
        if description:
            await _describe(github, pull, section, _summary(prose, [] if reviews or comment else findings))
        if comment or reviews:
            login = await _login(github)
            listed = await publish_review(github, pull, section, findings, workspace, login) if reviews else findings
            fallback = "The findings are on the lines of the diff." if findings else "Nothing to report."
            await _comment(github, number, section, _summary(prose if comment else "", listed), fallback, login)
        on_note(f"{pull['html_url']} is up to date")


async def _describe(github: GitHub, pull: Json, section: Section, text: str) -> None:
    earlier = pull.get("body") or ""
    if (text or section.around(earlier)) and (body := section.put(earlier, text)) != earlier:
        await github.change("PATCH", f"pulls/{pull['number']}", {"body": body})


async def _login(github: GitHub) -> str | None:
    """Whose token it is. GitHub does not say for an app's, such as the token of a workflow."""
    try:
        return str((await github.get("/user"))["login"])
    except GitHubError as error:
        if error.status != 403:
            raise
        return None


async def _comment(github: GitHub, number: int, section: Section, text: str, fallback: str, login: str | None) -> None:
    """With nothing to say, no comment is made, but an earlier one must not go on saying what is no longer so."""
    comments = await github.collect(f"issues/{number}/comments")
    if earlier := next((comment for comment in comments if section.owns(comment, login)), None):
        if (body := section.put(earlier["body"], text or fallback)) != earlier["body"]:
            await github.change("PATCH", f"issues/comments/{earlier['id']}", {"body": body})
    elif text:
        await github.change("POST", f"issues/{number}/comments", {"body": section.put("", text)})


def _summary(prose: str, findings: Sequence[Annotation]) -> str:
    return "\n\n".join((close_fence(prose), "\n".join(map(_list_item, findings)))).strip()


def _list_item(found: Annotation) -> str:
    place = ":".join(str(part) for part in (found.file, found.line) if part).replace("`", "'").replace("\n", " ")
    message = close_fence(found.message).replace("\n", "\n  ")
    return f"- **{found.severity}**{f' `{place}`' if place else ''}: {message}"
