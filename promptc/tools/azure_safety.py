"""Azure AI Content Safety: one piece of text, one verdict."""

from typing import Any

from promptc.errors import InputError, RunError
from promptc.tools.context import ToolContext
from promptc.tools.transport import backoff, json_of, run_client, send, web_url, with_retries

ENDPOINT = "AZURE_CONTENT_SAFETY_ENDPOINT"
KEY = "AZURE_CONTENT_SAFETY_KEY"

_VERSION = "2024-09-01"
_CATEGORIES = ("Hate", "SelfHarm", "Sexual", "Violence")
# Of the levels 0, 2, 4 and 6 this is "medium", where Azure's own filters start by default.
_FLAGGED_SEVERITY = 4
_UNCLEAR = "Azure Content Safety gave no verdict, so the text was not checked"


async def finds_attack(text: str, context: ToolContext) -> bool:
    # The text may be a question or a document, and each has a detector of its own.
    match await _post("text:shieldPrompt", {"userPrompt": text, "documents": [text]}, context):
        case {
            "userPromptAnalysis": {"attackDetected": bool(direct)},
            "documentsAnalysis": [{"attackDetected": bool(indirect)}],
        }:
            return direct or indirect
    raise RunError(_UNCLEAR)


async def harm_categories(text: str, context: ToolContext) -> list[str]:
    answer = await _post("text:analyze", {"text": text, "categories": _CATEGORIES}, context)
    try:
        severity = {entry["category"]: entry["severity"] for entry in answer["categoriesAnalysis"]}
        return [f"{name} (severity {severity[name]})" for name in _CATEGORIES if severity[name] >= _FLAGGED_SEVERITY]
    except (KeyError, TypeError):
        raise RunError(_UNCLEAR) from None


async def _post(operation: str, body: dict[str, Any], context: ToolContext) -> Any:
    credential = context.settings.credential([KEY], [ENDPOINT], "")
    if credential.key is None:
        raise InputError(f"{ENDPOINT} is set, but {KEY} is not")
    url = web_url(f"{credential.endpoint.rstrip('/')}/contentsafety/{operation}?api-version={_VERSION}")
    headers = {"Ocp-Apim-Subscription-Key": credential.key}
    client = await run_client(context)
    response = await with_retries(lambda: send(client, "POST", url, headers, json=body), backoff, context.note)
    if response.is_success:
        return json_of(response)
    match json_of(response):
        case {"error": {"message": str(cause)}}:
            cause = context.settings.scrub(cause)[:500]
        case _:
            cause = response.reason_phrase
    raise RunError(f"Azure Content Safety answered {response.status_code}, so the text was not checked: {cause}")
