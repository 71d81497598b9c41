"""GitHub's REST API for one repository, as its reference describes it, on the loopback address."""

import base64
import hashlib
import itertools
import re
from contextlib import ExitStack
from urllib.parse import unquote, urlencode

from tests.support.loopback import Answer, Loopback, redirect

TOKEN = "token-for-the-tests"
REPOSITORY = "acme/widgets"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
_NOT_FOUND = Answer({"message": "Not Found"}, 404)
_PREFIX = "/api/v3"


def person(login):
    return {"login": login, "type": "User"}


class GitHubServer:
    """Use it in a `with`, pass `environ` to the code under test, and fill it through the `add_` methods."""

    def __init__(self):
        self.api = Loopback(self._answer)
        self.storage = Loopback(lambda asked: Answer(self.logs[int(asked.path[1:])]))
        self.environ = {
            "GITHUB_API_URL": self.api.url + _PREFIX,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": REPOSITORY,
        }
        self.user = BOT
        self.issues, self.comments, self.review_comments, self.runs, self.jobs = [], [], [], [], []
        self.pulls, self.patches, self.files, self.links, self.logs = {}, {}, {}, {}, {}
        self.workflows = [{"id": 7, "name": "CI", "path": ".github/workflows/ci.yml", "state": "active"}]
        self._ids = itertools.count(1000)
        self._exits = ExitStack()

    def __enter__(self):
        self._exits.enter_context(self.api)
        self._exits.enter_context(self.storage)
        return self

    def __exit__(self, *error):
        self._exits.close()

    @property
    def writes(self):
        return [asked for asked in self.api.requests if asked.method != "GET"]

    def add_issue(self, title, body=None, labels=(), **fields):
        number = len(self.issues) + 1
        issue = {"number": number, "title": title, "body": body, "state": "open", "user": person("author")}
        issue |= {"labels": [{"name": name} for name in labels], "html_url": f"{self.api.url}/{number}", **fields}
        self.issues.append(issue)
        return issue

    def add_pull(self, branch, body=None, patches=None):
        """`patches` maps a file to its hunks, from the first `@@` on."""
        issue = self.add_issue(f"Merge {branch}", body, pull_request={})
        head = {"ref": branch, "label": f"acme:{branch}", "sha": "c0ffee" * 6 + "abcd"}
        self.pulls[issue["number"]] = pull = issue | {"head": head, "base": {"ref": "main"}, "draft": False}
        self.patches[issue["number"]] = patches or {}
        return pull

    def add_comment(self, number, body, user, **place):
        """With a `path`, it is a review comment."""
        comment = {"id": next(self._ids), "number": number, "body": body, "user": user, **place}
        (self.review_comments if place else self.comments).append(comment)
        return comment

    def add_run(self, created_at, jobs, workflow_id=7, branch="main"):
        """`jobs` maps a name to its conclusion and log."""
        failed = any(conclusion == "failure" for conclusion, _ in jobs.values())
        run = {"id": next(self._ids), "name": "CI", "workflow_id": workflow_id, "head_branch": branch}
        run |= {"created_at": created_at, "status": "completed", "conclusion": "failure" if failed else "success"}
        self.runs.append(run)
        for name, (conclusion, log) in jobs.items():
            job = {"id": next(self._ids), "run_id": run["id"], "name": name, "conclusion": conclusion}
            self.jobs.append(
                job | {"status": "completed", "steps": [{"name": f"Run {name}", "conclusion": conclusion}]}
            )
            if log is not None:
                self.logs[job["id"]] = log
        return run

    def _answer(self, asked):
        authorization = asked.headers["Authorization"]
        if not asked.headers["User-Agent"]:
            return Answer("Request forbidden by administrative rules.", 403)
        if authorization != f"Bearer {TOKEN}" and (authorization or asked.method != "GET"):
            return Answer({"message": "Bad credentials"}, 401)
        path = asked.path.removeprefix(_PREFIX)
        if path == "/user":
            refusal = Answer({"message": "Resource not accessible by integration"}, 403)
            return refusal if self.user["type"] == "Bot" else Answer(self.user)
        parts = [unquote(part) for part in path.split("/")[1:]]
        if parts[:3] != ["repos", *REPOSITORY.split("/")]:
            return _NOT_FOUND
        if parts[3] == "contents":
            return self._contents("/".join(parts[4:]))
        parts = [int(part) if part.isdecimal() else part for part in parts[3:]]
        return self._read(parts, asked) if asked.method == "GET" else self._write(parts, asked)

    def _read(self, parts, asked):
        query = asked.query
        match parts:
            case ["issues"]:
                wanted = set(filter(None, query.get("labels", "").split(",")))
                issues = [one for one in self.issues if wanted <= {label["name"] for label in one["labels"]}]
                return self._page(_in_state(issues, query)[::-1], asked)
            case ["issues", int(number)]:
                return _one(self.issues, number=number)
            case ["issues" | "pulls" as kind, int(number), "comments"]:
                return self._page(_having(self._comments(kind), number=number), asked)
            case ["pulls"]:
                pulls = [one for one in self.pulls.values() if query.get("head") in (None, one["head"]["label"])]
                return self._page(_in_state(pulls, query)[::-1], asked)
            case ["pulls", int(number)]:
                return _one(self.pulls.values(), number=number)
            case ["pulls", int(number), "files"]:
                return self._page([{"filename": f, "patch": p} for f, p in self.patches[number].items()], asked)
            case ["git", "blobs", sha]:
                raw = next(raw for raw in self.files.values() if hashlib.sha1(raw).hexdigest() == sha)
                return Answer({"content": base64.encodebytes(raw).decode(), "encoding": "base64"})
            case ["actions", "workflows"]:
                return self._page(self.workflows, asked, "workflows")
            case ["actions", "runs"]:
                return self._runs(self.runs, asked)
            case ["actions", "workflows", name, "runs"]:
                ids = [one["id"] for one in self.workflows if name in (one["id"], one["path"].rpartition("/")[2])]
                return self._runs(_having(self.runs, workflow_id=ids[0]), asked) if ids else _NOT_FOUND
            case ["actions", "runs", int(run)]:
                return _one(self.runs, id=run)
            case ["actions", "runs", int(run), "jobs"]:
                return self._page(_having(self.jobs, run_id=run), asked, "jobs")
            case ["actions", "jobs", int(job), "logs"] if job in self.logs:
                return redirect(f"{self.storage.url}/{job}?sig=signed")
        return _NOT_FOUND

    def _write(self, parts, asked):
        data = asked.json if asked.body else {}
        if any(len(one.get("body", "")) > 65536 for one in (data, *data.get("comments", ()))):
            return _invalid("Body is too long (maximum is 65536 characters)")
        match asked.method, *parts:
            case "POST", "issues", int(number), "comments":
                return Answer(self.add_comment(number, data["body"], self.user), 201)
            case "PATCH", "pulls", int(number):
                self.pulls[number].update(data)
                return Answer(self.pulls[number])
            case "PATCH", "issues" | "pulls" as kind, "comments", int(comment):
                _having(self._comments(kind), id=comment)[0].update(data)
                return _one(self._comments(kind), id=comment)
            case "DELETE", "pulls", "comments", int(comment):
                self.review_comments.remove(_having(self.review_comments, id=comment)[0])
                return Answer(status=204)
            case "POST", "pulls", int(number), "reviews":
                if not data.get("body") or not all(self._in_diff(number, one) for one in data["comments"]):
                    return _invalid("Pull request review thread line must be part of the diff")
                for comment in data["comments"]:
                    self.add_comment(number, user=self.user, **comment)
                return Answer({"id": next(self._ids), "state": "COMMENTED"})
        return _NOT_FOUND

    def _comments(self, kind):
        return self.comments if kind == "issues" else self.review_comments

    def _in_diff(self, number, comment):
        hunks = re.findall(r"^@@ \S+ \+(\d+),?(\d*)", self.patches[number].get(comment["path"], ""), re.MULTILINE)
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        return any(int(start) <= first <= last < int(start) + int(size or 1) for start, size in hunks)

    def _runs(self, runs, asked):
        query = asked.query
        runs = [
            run
            for run in runs
            if query.get("status") in (None, run["status"], run["conclusion"])
            and query.get("branch") in (None, run["head_branch"])
            and run["created_at"] < query.get("created", "<9").removeprefix("<")
        ]
        return self._page(sorted(runs, key=lambda run: run["created_at"], reverse=True), asked, "workflow_runs")

    def _contents(self, path):
        path = self.links.get(path, path)
        if (raw := self.files.get(path)) is not None:
            small = len(raw) <= 2**20
            entry = {"type": "file", "path": path, "size": len(raw), "sha": hashlib.sha1(raw).hexdigest()}
            content = base64.encodebytes(raw).decode() if small else ""
            return Answer(entry | {"encoding": "base64" if small else "none", "content": content})
        prefix = f"{path}/" if path else ""
        names = {prefix + name[len(prefix) :].partition("/")[0] for name in self.files if name.startswith(prefix)}
        entries = [
            {"path": name, "type": "file" if name in self.files else "dir", "size": len(self.files.get(name, ""))}
            for name in sorted(names)
        ]
        return Answer(entries) if entries else _NOT_FOUND

    def _page(self, items, asked, key=None):
        size, page = min(int(asked.query.get("per_page", 30)), 100), int(asked.query.get("page", 1))
        shown = items[(page - 1) * size : page * size]
        following = f"{self.api.url}{asked.path}?{urlencode(asked.query | {'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return Answer({"total_count": len(items), key: shown} if key else shown, headers=headers)


def _having(items, **fields):
    return [item for item in items if fields.items() <= item.items()]


def _one(items, **fields):
    return next(map(Answer, _having(items, **fields)), _NOT_FOUND)


def _in_state(items, query):
    return [item for item in items if query.get("state", "open") in ("all", item["state"])]


def _invalid(cause):
    return Answer({"message": "Unprocessable Entity", "errors": [cause]}, 422)
