"""The operations of an OpenAPI 3 service, as tools."""

import re
from pathlib import Path
from typing import Any

import httpx

from promptc.documents.reader import parse_document
from promptc.errors import InputError, RunError, Source
from promptc.settings import Value
from promptc.spec.model import OpenApiService
from promptc.tools.context import RemoteTool, ToolContext
from promptc.tools.openapi_document import Json, Operation, UnsupportedError, operation_places, read_operation
from promptc.tools.openapi_request import build, place_key
from promptc.tools.remote import endpoint_of, released
from promptc.tools.transport import backoff, run_client, same_origin, send, web_url, with_retries

_LONGEST_COMPLAINT = 2000


async def openapi_tools(service: OpenApiService, context: ToolContext) -> list[RemoteTool]:
    source, home = await _source(service, context)
    document = parse_document(source).data
    if not isinstance(document, dict) or not str(document.get("openapi")).startswith("3"):
        raise InputError(f"{source.path} is not an OpenAPI 3 document", hint="convert a Swagger 2 document first")
    tools, place = [], "paths"
    try:
        for path, method in operation_places(document):
            place = f"{method.upper()} {path}"
            try:
                operation = read_operation(document, path, method)
            except UnsupportedError as error:
                context.note(f"{source.path}: {place} is not offered as a tool: {error}")
                continue
            tools.append(_tool(operation, document, _endpoint(service, operation, home, context), service, context))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{source.path}: {place} is not valid OpenAPI ({type(error).__name__}: {error})") from None
    return tools


async def _source(service: OpenApiService, context: ToolContext) -> tuple[Source, Value | None]:
    """The document's text and, if it came from a server, its address."""
    where = service.specification
    if isinstance(where, Path) or not re.match(r"https?://|\$\{env:", where, re.IGNORECASE):
        file = context.workspace.read(where)
        return Source(file.path, file.unredacted), None
    home = endpoint_of(where, context.settings)
    response = await send(await run_client(context), "GET", web_url(home.text), {})
    if not response.is_success:
        raise RunError(f"{where} answered {response.status_code} {response.reason_phrase}")
    return Source(where, response.text.removeprefix("\ufeff")), home


def _endpoint(service: OpenApiService, operation: Operation, home: Value | None, context: ToolContext) -> Value:
    if service.url:
        return endpoint_of(service.url, context.settings)
    # What a document says is never searched for `${env:}`: only a spec may read the environment.
    server: Json = operation.servers[0] if operation.servers else {"url": "/"}
    text = server["url"]
    for name, variable in server.get("variables", {}).items():
        text = text.replace(f"{{{name}}}", str(variable["default"]))
    if home is None:
        if not re.match("https?://", text, re.IGNORECASE):
            raise InputError(f"the OpenAPI document of '{service.name}' names no server", hint="give it an endpoint")
        return Value(str(web_url(text)), "spec")
    url = web_url(text, web_url(home.text))
    return Value(str(url), home.origin, home.name) if same_origin(url, web_url(home.text)) else Value(str(url), "spec")


def _tool(
    operation: Operation, document: Json, endpoint: Value, service: OpenApiService, context: ToolContext
) -> RemoteTool:
    secret = released(service.api_key, endpoint, context.settings).strip() if service.api_key else ""
    key = place_key(secret, operation, document) if secret else None
    base, _, fixed_query = endpoint.text.partition("?")

    async def call(arguments: dict[str, Any]) -> str:
        target, headers, content = build(operation, arguments, key)
        if fixed_query:
            target += ("&" if "?" in target else "?") + fixed_query
        url, client = web_url(base.rstrip("/") + target), await run_client(context)
        response = await with_retries(
            lambda: send(client, operation.method, url, headers, content=content),
            lambda answer, attempt: backoff(answer, attempt) if operation.method == "GET" else None,
            context.note,
        )
        text, status = _text(response), f"{response.status_code} {response.reason_phrase}"
        if response.has_redirect_location and response.status_code != httpx.codes.SEE_OTHER:
            raise RunError(f"{service.name} answered {status}, and its redirect was not followed")
        if response.is_error:
            raise RunError(f"{service.name} answered {status}: {context.settings.scrub(text)[:_LONGEST_COMPLAINT]}")
        return context.settings.scrub(text) or status

    return RemoteTool(operation.schema, call)


def _text(response: httpx.Response) -> str:
    if b"\0" in response.content:
        return f"[{len(response.content):,} bytes of {response.headers.get('Content-Type', 'binary data')}, not shown]"
    return response.text
