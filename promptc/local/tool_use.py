"""Tool calls for a model that was never trained to make them.

Told of tools in the usual way, it ignores them or calls them without end. What it can do is name the first step in
words, restate that step as one call, which a grammar holds to the tool's schema, and then answer from the result.
Asked for further steps, it invents them.
"""

from collections.abc import Mapping
from typing import Any

from promptc.local.job import Job

_NO_CALL = "none"

_INSTRUCTION = (
    "Name the first step of the request, then call the function that does it. Write none if no function fits."
)
_MATHS = "Functions:\n- minus(x, y): Subtract\n- times(x, y): Multiply\nRequest: "
_STOCK = "Functions:\n- stock(symbol): Get a share price\nRequest: "
_EXAMPLES = [
    (_MATHS + "What is 9 less 2, doubled?", 'subtract 2 from 9.\nminus({"x": 9, "y": 2})'),
    (_MATHS + "Hi there!", f"greet the user.\n{_NO_CALL}"),
    (_MATHS + "Multiply 6 by 7 and take away 1.", 'multiply 6 by 7.\ntimes({"x": 6, "y": 7})'),
    (_STOCK + "Who painted Guernica?", f"answer from memory.\n{_NO_CALL}"),
    (_STOCK + "How much is IBM?", 'get the share price of IBM.\nstock({"symbol": "IBM"})'),
]


def call_job(job: Job, options: Mapping[str, Any]) -> Job | None:
    """The job that picks a call for the last turn, or None when no tool is on offer."""
    choice = options.get("tool_choice") or "auto"
    functions = [tool["function"] for tool in options.get("tools") or ()]
    if isinstance(choice, Mapping):
        functions = [each for each in functions if each["name"] == choice["function"]["name"]]
    if not functions or choice == "none":
        return None
    schemas = {each["name"]: {"type": "object", "properties": {}, **each.get("parameters", {})} for each in functions}
    listing = "\n".join(
        f"- {each['name']}({', '.join(schemas[each['name']]['properties'])}): {each.get('description', '')}"
        for each in functions
    )
    turns = [("system", _INSTRUCTION)]
    for asked, step in _EXAMPLES:
        turns += [("user", asked), ("assistant", f"First step: {step}")]
    turns.append(("user", f"Functions:\n{listing}\nRequest: {job.turns[-1][1].strip()}"))
    return Job(turns, functions=schemas, instead=_NO_CALL if choice == "auto" else None)


def read_call(text: str) -> dict[str, str] | None:
    name, called, rest = text.partition("\n")[2].partition("(")
    return {"name": name, "arguments": rest.removesuffix(")")} if called else None
