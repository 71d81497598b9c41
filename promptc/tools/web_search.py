"""The `retrieval_web_search` tool, on whichever search service is set up."""

import asyncio

from promptc.errors import InputError, RunError
from promptc.models.runtime import load_litellm
from promptc.settings import Credential, Settings
from promptc.tools.context import ToolContext
from promptc.tools.transport import SECONDS, checked_headers

# litellm's name for each service, the variable that turns it on, and its own endpoint.
_SERVICES = (
    ("tavily", "TAVILY_API_KEY", "https://api.tavily.com"),
    ("brave", "BRAVE_API_KEY", "https://api.search.brave.com/res/v1/web/search"),
    ("searxng", "SEARXNG_API_BASE", ""),
)


async def search(context: ToolContext, query: str, count: int = 5) -> list[dict[str, str]]:
    service, credential = _service(context.settings)
    checked_headers({"key": credential.key or ""})
    litellm = await asyncio.to_thread(load_litellm)
    try:
        response = await litellm.asearch(
            query=query,
            search_provider=service,
            max_results=count,
            api_key=credential.key,
            api_base=credential.endpoint,
            timeout=SECONDS,
        )
    except Exception as error:  # litellm's errors share no base of their own
        refused = service == "searxng" and getattr(error, "status_code", None) == 403
        hint = "add json to search.formats in the server's settings.yml" if refused else ""
        raise RunError(f"the {service} search failed: {context.settings.scrub(str(error))[:500]}", hint=hint) from None
    # SearXNG takes no count.
    return [{"title": page.title, "url": page.url, "snippet": page.snippet} for page in response.results[:count]]


def _service(settings: Settings) -> tuple[str, Credential]:
    for service, switch, endpoint in _SERVICES:
        if settings.find(switch):
            prefix = service.upper()
            return service, settings.credential([f"{prefix}_API_KEY"], [f"{prefix}_API_BASE"], endpoint)
    switches = ", ".join(switch for _, switch, _ in _SERVICES)
    raise InputError("no web search service is set up", hint=f"set one of {switches}, in the environment or in .env")
