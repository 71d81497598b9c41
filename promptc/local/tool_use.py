"""Tool calls for a model that was never trained to make them.

Told of tools in the usual way, it ignores them or calls them without end. What it can do is name the first step in
words, restate that step as one call, which a grammar holds to the tool's schema, and then answer from the result.
Asked for further steps, it invents them.
"""

import re
from collections.abc import Mapping
from typing import Any

from promptc.local.job import Job

_NO_CALL = "none"
_FILE_NAME = re.compile(r"\w\.(?:md|txt|rst|pdf|docx|csv|json|ya?ml|toml|py)\b")

_INSTRUCTION = (
    "Name the first step of the request, then call the function that does it. Write none if no function fits."
)
_MATHS = "Functions:\n- minus(x, y): Subtract\n- times(x, y): Multiply\nRequest: "
_STOCK = "Functions:\n- stock(symbol): Get a share price\nRequest: "
_AGENTS = (
    "Functions:\n- ask_files(query): An agent that reads the user's files\n"
    "- ask_news(query): An agent that searches the news\nRequest: "
)
_EXAMPLES = [
    (_MATHS + "What is 9 less 2, doubled?", 'subtract 2 from 9.\nminus({"x": 9, "y": 2})'),
    (_MATHS + "Hi there!", f"greet the user.\n{_NO_CALL}"),
    (_MATHS + "Multiply 6 by 7 and take away 1.", 'multiply 6 by 7.\ntimes({"x": 6, "y": 7})'),
    (_STOCK + "Who painted Guernica?", f"answer from memory.\n{_NO_CALL}"),
    (_STOCK + "How much is IBM?", 'get the share price of IBM.\nstock({"symbol": "IBM"})'),
]
# An agent takes any question, so without these every question would go to one.
_AGENT_EXAMPLES = [
    (_AGENTS + "What does todo.txt say?", 'read the file todo.txt.\nask_files({"query": "What does todo.txt say?"})'),
    (_AGENTS + "What is the longest river in Africa?", f"answer from memory.\n{_NO_CALL}"),
    (_AGENTS + "How do I sort a list in Java?", f"answer from memory.\n{_NO_CALL}"),
    (_AGENTS + "Summarize plan.md", 'read the file plan.md.\nask_files({"query": "Summarize plan.md"})'),
]


def call_job(question: str, options: Mapping[str, Any]) -> Job | None:
    """The job that picks a call for a question, or None when no tool is on offer."""
    choice = options.get("tool_choice") or "auto"
    functions = [tool["function"] for tool in options.get("tools") or ()]
    if isinstance(choice, Mapping):
        functions = [each for each in functions if each["name"] == choice["function"]["name"]]
    readers = [each for each in functions if each["name"] in ("fs_read_file", "agent_fs")]
    if choice == "auto" and readers and "\n" not in question.strip() and _FILE_NAME.search(question):
        # Left to choose, the model makes up what the file says.
        functions, choice = readers[:1], "required"
    if not functions or choice == "none":
        return None
    schemas = {each["name"]: {"type": "object", "properties": {}, **each.get("parameters", {})} for each in functions}
    listing = "\n".join(
        f"- {each['name']}({', '.join(schemas[each['name']]['properties'])}): {each.get('description', '')}"
        for each in functions
    )
    turns = [("system", _INSTRUCTION)]
    has_agents = any(name.startswith("agent_") for name in schemas)
    for asked, step in _EXAMPLES + _AGENT_EXAMPLES if has_agents else _EXAMPLES:
        turns += [("user", asked), ("assistant", f"First step: {step}")]
    turns.append(("user", f"Functions:\n{listing}\nRequest: {question.strip()}"))
    return Job(turns, functions=schemas, instead=_NO_CALL if choice == "auto" else None)


def read_call(text: str) -> dict[str, str] | None:
    name, called, rest = text.partition("\n")[2].partition("(")
    return {"name": name, "arguments": rest.removesuffix(")")} if called else None
