"""Who may talk to the playground, and what its pages may do."""

import hmac
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOCKED = "default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'self'"
_PAGE_POLICY = (
    f"{_LOCKED}; style-src 'self'; img-src data:; connect-src 'self'; frame-src 'self'; frame-ancestors 'none'"
)
_DIAGRAM_POLICY = f"{_LOCKED}; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox allow-scripts"
_DIAGRAM_PAGE = "/static/diagram.html"
_DIAGRAM_SCRIPTS = ("/static/mermaid.js", "/static/diagram-frame.js")
"""The sandboxed page has no origin to ask for these with."""


@dataclass(frozen=True)
class Guard:
    """The token is no cookie, as a browser would send that to every other port of this host."""

    app: ASGIApp
    token: str
    port: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _DIAGRAM_POLICY if scope["path"] == _DIAGRAM_PAGE else _PAGE_POLICY
                headers["Referrer-Policy"] = "no-referrer"
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        await (self._refusal(HTTPConnection(scope)) or self.app)(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection) -> JSONResponse | None:
        host = request.headers.get("host", "").lower()
        if host not in [f"{name}:{self.port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]:
            return JSONResponse({"error": f"the Host must be 127.0.0.1:{self.port} or localhost:{self.port}"}, 403)
        origin, path = request.headers.get("origin", f"http://{host}"), request.scope["path"]
        if origin != f"http://{host}" and not (origin == "null" and path in _DIAGRAM_SCRIPTS):
            return JSONResponse({"error": "requests from another origin are refused"}, 403)
        # These are the files of the package, and hold nothing of the workspace.
        if path.startswith("/static/"):
            return None
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        if hmac.compare_digest(given.encode(), self.token.encode()):
            return None
        cause = "the token is missing or wrong: use the URL that 'promptc serve' printed"
        return JSONResponse({"error": cause}, 401, {"WWW-Authenticate": "Bearer"})
