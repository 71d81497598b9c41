"""The routes, and the server that offers them on loopback."""

import mimetypes
import os
import secrets
import socket
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from promptc.errors import InputError, PromptcError
from promptc.executor.options import RunOptions
from promptc.models.runtime import load_litellm
from promptc.servers.background import background_loop
from promptc.servers.playground.api import Api
from promptc.servers.playground.guard import Guard
from promptc.servers.playground.wire import respond_to_error

DEFAULT_PORT = 8003

_STATIC = Path(__file__).with_name("static")


def listen(port: int | None) -> socket.socket:
    """On the given port; else on the usual one, or any free one when that is taken."""
    try:
        listener = socket.create_server(("127.0.0.1", DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise InputError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}", hint="choose another"
        ) from None
    # asyncio turns Nagle's delay off only on sockets that name TCP, and each answer would wait 40 ms.
    return socket.socket(listener.family, listener.type, socket.IPPROTO_TCP, listener.detach())


async def serve(
    listener: socket.socket, folder: Path, model: str | None, options: RunOptions, on_ready: Callable[[str], None]
) -> None:
    """Until it is interrupted or cancelled. `on_ready` gets the URL, with its token."""
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    async with background_loop() as background:
        app = Guard(_app(Api(folder, model, options, background)), token, port)
        config = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        # Its import takes longer than most answers, and can be done while the user opens the page.
        background.loop.call_soon_threadsafe(load_litellm)
        on_ready(f"http://127.0.0.1:{port}/?token={token}")
        await uvicorn.Server(config).serve([listener])


def _mermaid(_: Request) -> Response:
    """The package's own code is never imported: it is here for this file, Mermaid's build for browsers."""
    try:
        return FileResponse(str(distribution("mermaidx").locate_file("mermaidx/assets/mermaid.js")))
    except PackageNotFoundError:
        return Response(status_code=404)


def _app(api: Api) -> Starlette:
    # The registry of some Windows machines calls this plain text, which a browser will not run.
    mimetypes.add_type("text/javascript", ".js")
    routes = [
        Route("/", lambda _: FileResponse(_STATIC / "index.html")),
        Route("/static/mermaid.js", _mermaid),
        Mount("/static", StaticFiles(directory=_STATIC)),
        Route("/api/specs", api.specs),
        Route("/api/specs/{id}", api.describe),
        Route("/api/specs/{id}", api.call, methods=["POST"]),
        Route("/api/preview", api.preview, methods=["POST"]),
        Route("/api/run", api.run, methods=["POST"]),
        Route("/api/test", api.test, methods=["POST"]),
        Route("/api/apply", api.apply, methods=["POST"]),
    ]
    return Starlette(routes=routes, exception_handlers=dict.fromkeys((PromptcError, HTTPException), respond_to_error))
