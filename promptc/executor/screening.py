"""Content safety checks around a request."""

from dataclasses import replace
from functools import partial

from promptc.errors import InputError, RunError
from promptc.executor.run import Place
from promptc.plan import Plan


async def screen_input(plan: Plan, place: Place) -> None:
    from promptc.tools import safety

    for item in plan.screened:
        if safety.has_checker(place.settings):
            check = partial(safety.check_injection, item.text, place)
            if await place.outside("safety injection", {"text": item.text}, check):
                raise RunError(f"{item.block} looks like a prompt injection, so nothing was sent")
        elif item.required:
            raise InputError(f"detectPromptInjection on {item.block} needs a checker", hint=safety.HOW_TO_SET_UP)
        else:
            place.note(f"the prompt injection check of {item.block} was skipped: no checker is set up")


def checks_answers(place: Place) -> bool:
    from promptc.tools import safety

    return safety.has_checker(place.settings)


async def screen_answer(text: str, place: Place) -> None:
    from promptc.tools import safety

    check = partial(safety.check_harm, text, replace(place, hidden=True))
    if not checks_answers(place):
        place.note("the harmful content check was skipped: no checker is set up")
    elif harm := await place.outside("safety harm", {"text": text}, check):
        raise RunError(f"the answer was withheld by the harmful content check: {harm}")
