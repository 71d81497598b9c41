"""The one way to call a model."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import replace

from promptc.errors import PromptcError, RunError
from promptc.models.arguments import call_arguments, cannot_honour, extra_body
from promptc.models.attempt import attempt
from promptc.models.failures import Failure, explain
from promptc.models.providers import LOCAL
from promptc.models.replies import billed, read_reply
from promptc.models.route import Route, find_route, with_token
from promptc.models.runtime import load_litellm
from promptc.models.structured import is_wrapped
from promptc.models.wire import EXCHANGE, Exchange, close
from promptc.request import CallError, Reply, Request
from promptc.settings import Settings

__all__ = ["close", "complete"]

_TIMEOUT_SECONDS = 600
_RETRIES = 3
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 120


async def complete(
    request: Request,
    settings: Settings,
    *,
    on_text: Callable[[str], None] | None = None,
    on_note: Callable[[str], None] | None = None,
    on_throttle: Callable[[], None] | None = None,
) -> Reply:
    """A whole answer, or an error that names the cause.

    `on_text` gets the answer as it arrives, `on_note` each thing worth telling the user, and `on_throttle` is
    called whenever the provider asks for fewer calls.
    """
    route = await _ready(find_route(request, settings), on_note)
    arguments, extra = call_arguments(request, route), extra_body(request, route, settings)
    timeout, retries = settings.option("timeout", _TIMEOUT_SECONDS), settings.option("retries", _RETRIES)
    relay = _Relay(on_text) if on_text and _can_stream(request, route) else None
    tries = 0
    while True:
        tries += 1
        exchange, response = Exchange(route, extra), None
        token = EXCHANGE.set(exchange)
        try:
            response = await attempt(request, route, arguments, timeout, relay)
            reply = read_reply(response, request, exchange, load_litellm())
            break
        except Exception as error:
            if relay and relay.in_caller:
                raise
            failure = explain(error, exchange, settings, timeout)
        finally:
            EXCHANGE.reset(token)
        if failure.obstacle == "busy" and on_throttle:
            on_throttle()
        # Text that was shown cannot be taken back.
        if final := failure.error if relay and relay.started else _last_word(failure, tries, retries):
            if isinstance(final, RunError):
                final = CallError(final.faults)
                final.obstacle, final.usage = failure.obstacle, billed(response, request, route, load_litellm())
            raise final
        wait = _wait(failure, tries)
        if on_note:
            on_note(f"{failure.error.faults[0].message}; trying again in {wait:.1f} s")
        await asyncio.sleep(wait)
    if extra and exchange.response is None:
        raise cannot_honour(route, "extraBody")
    if on_text and not relay and reply.text:
        on_text(reply.text)
    return reply


class _Relay:
    """Passes text on, and tells a fault of the receiver, such as a closed pipe, from a fault of the model."""

    def __init__(self, receiver: Callable[[str], None]) -> None:
        self.receiver = receiver
        self.started = self.in_caller = False

    def __call__(self, text: str) -> None:
        self.started = self.in_caller = True
        self.receiver(text)
        self.in_caller = False


def _can_stream(request: Request, route: Route) -> bool:
    """Calls written in the text, and the wrapper around an answer, must be taken out before it is shown."""
    rewritten = (request.prompted_tools and request.tools) or is_wrapped(request.schema, route.provider)
    return request.api in ("chat", "responses") and not rewritten


async def _ready(route: Route, on_note: Callable[[str], None] | None) -> Route:
    load_litellm()
    if route.provider == LOCAL:
        from promptc.local import describe
        from promptc.local.provider import register

        description = describe(route.name)
        register()
        if on_note:
            on_note(f"using the embedded model, {description}")
    if route.entra:
        from promptc.models.entra import entra_token

        return with_token(route, await asyncio.to_thread(entra_token, route.key_name), "Entra ID")
    return route


def _last_word(failure: Failure, tries: int, retries: int) -> PromptcError | None:
    """The error to end with, or None when there will be another attempt."""
    if not failure.passing:
        return failure.error
    fault = failure.error.faults[0]
    if tries > retries:
        return RunError([replace(fault, hint=f"gave up after {tries} attempts" if retries else "")])
    if failure.wait is not None and failure.wait > _LONGEST_WAIT_SECONDS:
        return RunError([replace(fault, hint=f"the server asks for a wait of {failure.wait:.0f} s; try again then")])
    return None


def _wait(failure: Failure, tries: int) -> float:
    # Jitter keeps calls that failed together from coming back together.
    backoff = min(_FIRST_WAIT_SECONDS * 2 ** (tries - 1), 30)
    return float(backoff if failure.wait is None else failure.wait) * random.uniform(1, 1.25)
