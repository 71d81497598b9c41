"""The tools of an MCP server, over stdio or streamable HTTP."""

import json
import logging
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any, TextIO

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from promptc.errors import PromptcError, RunError
from promptc.request import ToolSchema
from promptc.spec.model import McpServer
from promptc.tools.context import RemoteTool, ToolContext
from promptc.tools.remote import endpoint_of, released, tool_name
from promptc.tools.transport import SECONDS, checked_headers

# Long enough for npx or uvx to download a server before its first answer.
_ANSWER_SECONDS = 120.0
_MOST_PAGES = 100
_LAST_WORDS = 2000

# Without a handler, the SDK prints a traceback for every stray line that a server writes.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


async def mcp_tools(server: McpServer, context: ToolContext) -> list[RemoteTool]:
    """Starts the server, or joins the one that this run has started. It is stopped when the run ends."""
    identity = json.dumps([server.command, server.args, dict(server.env), server.url, dict(server.headers)])
    client, tools = await context.shared(f"mcp {identity}", lambda: _connected(server, context))

    async def call(name: str, arguments: dict[str, Any]) -> str:
        try:
            result = await client.call_tool(name, arguments)
        except Exception as error:  # the SDK passes on whatever its transport or its validation raises
            raise RunError(f"the MCP server '{server.name}' failed: {context.settings.scrub(_cause(error))}") from None
        text = "\n".join(map(_block_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise RunError(text or f"{name} failed")
        return text

    return [
        RemoteTool(
            ToolSchema(tool_name(tool.name), tool.description or "", tool.input_schema), partial(call, tool.name)
        )
        for tool in tools
    ]


@asynccontextmanager
async def _connected(server: McpServer, context: ToolContext) -> AsyncIterator[tuple[Client, list[types.Tool]]]:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as stderr:
        started = False
        try:
            async with AsyncExitStack() as stack:
                transport = await _transport(server, context, stack, stderr)
                client = await stack.enter_async_context(Client(transport, read_timeout_seconds=_ANSWER_SECONDS))
                tools = await _all_tools(client)
                started = True
                yield client, tools
        except PromptcError:
            raise
        except Exception as error:
            if not started:
                message = f"the MCP server '{server.name}' did not start: {_cause(error)}{_last_words(stderr, context)}"
                raise RunError(context.settings.scrub(message)) from None
            # Every call has had its answer or its error by now, so an untidy end does not fail the run.
            context.note(context.settings.scrub(f"the MCP server '{server.name}' ended badly: {_cause(error)}"))


async def _transport(server: McpServer, context: ToolContext, stack: AsyncExitStack, stderr: TextIO) -> Any:
    settings = context.settings
    if server.url is None:
        # The SDK adds only a few variables of its own, such as PATH and HOME.
        parameters = StdioServerParameters(
            command=settings.expand(server.command or ""),
            args=[settings.expand(argument) for argument in server.args],
            env={name: settings.expand(value) for name, value in server.env.items()},
            cwd=context.workspace.root,
        )
        return stdio_client(parameters, errlog=stderr)
    endpoint = endpoint_of(server.url, settings)
    headers = checked_headers({name: released(value, endpoint, settings) for name, value in server.headers.items()})
    http = httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(SECONDS, read=_ANSWER_SECONDS))
    await stack.enter_async_context(http)
    return streamable_http_client(endpoint.text, http_client=http, keep_open_on_network_error=True)


async def _all_tools(client: Client) -> list[types.Tool]:
    tools, cursor = [], None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            return tools
    raise ValueError(f"its list of tools is longer than {_MOST_PAGES} pages")


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"[resource {block.name}: {block.uri}]"
        case types.EmbeddedResource():
            return f"[binary resource {block.resource.uri}, not shown]"
    return f"[{block.mime_type}, not shown]"


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__


def _last_words(stderr: TextIO, context: ToolContext) -> str:
    size = stderr.buffer.seek(0, os.SEEK_END)
    stderr.buffer.seek(max(0, size - 10 * _LAST_WORDS))
    # Keys are removed before the cut, which could leave half of one.
    words = context.settings.scrub(stderr.buffer.read().decode(errors="replace"))[-_LAST_WORDS:].strip()
    return f"\nIt wrote:\n{words}" if words else ""
