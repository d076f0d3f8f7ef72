"""What every request passes first. Whatever is not listed as open needs the key."""

import hmac

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from seedshelf.web.limits import limited
from seedshelf.web.problems import problem
from seedshelf.web.site import Site

_OPEN = ("/healthz",)


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        # A proxy may or may not strip the prefix.
        prefix = self._site.prefix
        if prefix and f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = scope["path"].removeprefix(prefix) or "/"
        request = HTTPConnection(scope)
        if self._has_key(request):
            is_cli = request.headers.get("user-agent", "").startswith("seedshelf-cli")
            request.state.actor = "cli" if is_cli else "api"
        elif scope["path"] not in _OPEN:
            detail = "Send the API key as `Authorization: Bearer KEY` or `X-Api-Key: KEY`."
            refusal = problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)
            return
        await self._app(scope, limited(receive, request.headers, may_upload=True), send)

    def _has_key(self, request: HTTPConnection) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        offered = (
            token if scheme.lower() == "bearer" else "",
            request.headers.get("x-api-key", ""),
        )
        key = self._site.api_key.encode()
        return any(hmac.compare_digest(each.strip().encode(), key) for each in offered)
