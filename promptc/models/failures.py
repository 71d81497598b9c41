"""Why an attempt failed, in the user's terms, and whether another may succeed."""

import json
import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import httpx

from promptc.errors import InputError, PromptcError, RunError
from promptc.models.arguments import OPTIONS, cannot_honour
from promptc.models.replies import no_choices
from promptc.models.route import Route
from promptc.models.wire import Exchange
from promptc.request import Obstacle
from promptc.settings import Settings

_LONGEST_DETAIL = 400
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w*(?:Error|Exception)\w*(?::| -) *)+")


@dataclass(frozen=True)
class Failure:
    error: PromptcError
    passing: bool = False
    """Another attempt may succeed."""
    wait: float | None = None
    """Seconds that the server asked for."""
    obstacle: Obstacle | None = None


def explain(error: Exception, exchange: Exchange, settings: Settings, timeout: float) -> Failure:
    route, response = exchange.route, exchange.response
    causes = [exchange.fault, *_chain(error, exchange.handling)]

    def tidy(text: str) -> str:
        text = settings.scrub(text.replace(route.key, "[redacted]") if route.key and len(route.key) > 3 else text)
        text = _LITELLM_PREFIX.sub("", text.partition("Traceback (most recent")[0])
        return "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST_DETAIL]

    if own := next((cause for cause in causes if isinstance(cause, PromptcError)), None):
        return Failure(own)
    if response is not None and not response.is_success:
        detail = "" if exchange.fault else tidy(_message_in(response))
        return _refusal(route, response.status_code, detail, _retry_after(response.headers))
    if not isinstance(exchange.fault, httpx.ConnectTimeout) and any(_is_timeout(cause) for cause in causes):
        hint = "raise `timeout` in promptc.yaml if the model needs longer"
        return Failure(RunError(f"{route.model} timed out: no answer for {timeout:g} s", hint=hint))
    if exchange.fault:
        detail = tidy(str(exchange.fault)) or type(exchange.fault).__name__
        message = f"cannot reach {settings.scrub(route.host)} for {route.model}: {detail}"
        return Failure(RunError(message), passing="CERTIFICATE_VERIFY_FAILED" not in detail, obstacle="unusable")
    detail = tidy(str(error))
    if response is not None:
        if "choices" in detail and _is_json(exchange.body()):
            return Failure(no_choices(route))
        message = f"the answer of {route.model} was cut short or cannot be read: {detail}"
        return Failure(RunError(message), passing="overloaded" in detail.lower())
    if type(error).__name__ == "UnsupportedParamsError":
        named = [
            ours
            for ours, theirs in OPTIONS.items()
            if re.search(rf"\b{theirs.replace('_', '.')}\b", detail.partition(". ")[0])
        ]
        return Failure(cannot_honour(route, ", ".join(named) or f"a setting: {detail.partition('. ')[0]}"))
    if route.keyed:
        return Failure(InputError(f"cannot make a request for {route.model}: {detail}"))
    # Some providers have a transport of their own, and only litellm's exception tells what happened.
    return _refusal(route, getattr(error, "status_code", 400), detail, None)


def _refusal(route: Route, status: int, detail: str, wait: float | None) -> Failure:
    what = f"{route.model} failed with HTTP {status}" + (f": {detail}" if detail else "")
    if status in (401, 403) or "API key not valid" in detail:
        if route.key:
            # A provider's message may quote both ends of the key.
            reason = f": {detail}" if status == 403 else ""
            message = f"{route.model} refused the key from {route.key_name} (HTTP {status}){reason}"
            return Failure(
                RunError(message, hint="check that it is current, and meant for this provider"), obstacle="unusable"
            )
        hint = f"set {route.key_name}" if route.key_name else "the connection has no key"
        return Failure(RunError(what, hint=hint), obstacle="unusable")
    if 300 <= status < 400:
        return Failure(RunError(what, hint="redirects are not followed; give the final address as the endpoint"))
    if status == 404:
        return Failure(RunError(what, hint="check the model's name and the endpoint"), obstacle="unusable")
    if status == 402 or "insufficient_quota" in detail:
        return Failure(RunError(what), obstacle="unusable")
    if status in (429, 503, 529):
        return Failure(RunError(what), True, wait, "busy")
    return Failure(RunError(what), status == 408 or status >= 500, wait)


def _message_in(response: httpx.Response) -> str:
    try:
        found = response.json()
        found = found[0] if isinstance(found, list) else found
        found = found.get("error", found)
        code = found.get("code")
        return str(found["message"]) + (f" ({code})" if isinstance(code, str) else "")
    except (ValueError, LookupError, AttributeError):
        return response.text


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _retry_after(headers: httpx.Headers) -> float | None:
    try:
        if "retry-after-ms" in headers:
            return max(0.0, float(headers["retry-after-ms"]) / 1000)
        value = headers["retry-after"]
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time() if ":" in value else float(value))
    except (KeyError, ValueError):
        return None


def _is_timeout(error: BaseException | None) -> bool:
    return isinstance(error, TimeoutError | httpx.TimeoutException) or type(error).__name__ == "Timeout"


def _chain(error: BaseException | None, end: BaseException | None) -> list[BaseException]:
    found: list[BaseException] = []
    while error is not None and error is not end and error not in found:
        found.append(error)
        error = error.__cause__ or error.__context__
    return found
