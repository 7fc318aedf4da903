"""`/mcp`: the MCP tools over streamable HTTP. It keeps no session, so any replica can answer."""

import asyncio
import re
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from aura.domain.access import ANY
from aura.domain.names import DEFAULT_CORTEX
from aura.errors import Forbidden
from aura_services.gateway.requests import authenticated

if TYPE_CHECKING:
    from aura import AsyncCortex
    from aura_services.mcp.server import Call

_LOOPBACK = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.I)


def _require_own_origin(request: Request) -> None:
    """Only a browser sends `Origin`. `Host` is no proof of it: a page can rebind its name to this address."""
    if (origin := request.headers.get("origin")) is None:
        return
    listed = request.app.state.settings.mcp_origins.lower().replace(",", " ").split()
    if origin.lower() not in (each.rstrip("/") for each in listed) and not _LOOPBACK.fullmatch(origin):
        raise Forbidden(f"Origin: pages of {origin[:100]!a} may not use /mcp; AURA_MCP_ORIGINS lists who may")


class McpEndpoint:
    def __init__(self, gateway: ASGIApp) -> None:
        self._gateway = gateway
        self._app: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        _require_own_origin(request)
        cortexes = (await authenticated(request)).cortexes
        only = cortexes[0] if len(cortexes) == 1 and ANY not in cortexes else DEFAULT_CORTEX
        scope["aura.cortex"] = request.query_params.get("cortex") or only
        if self._app is None:  # the SDK is slow to load, and many gateways never need it
            self._app = asyncio.get_running_loop().create_future()
            self._running = asyncio.create_task(self._run(self._app))
        await (await asyncio.shield(self._app))(scope, receive, send)

    async def _run(self, ready: "asyncio.Future[ASGIApp]") -> None:
        from mcp.server.transport_security import TransportSecuritySettings

        from aura_services.mcp.server import tools

        server = tools(self._connect)
        # The SDK's check would refuse every host name that it was not told, and `Origin` is checked above.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        app = server.streamable_http_app(json_response=True, stateless_http=True, transport_security=any_host)
        async with server.session_manager.run():
            ready.set_result(app)
            await asyncio.Event().wait()

    def _connect(self, call: "Call") -> "AsyncCortex":
        import httpx

        from aura import AsyncCortex

        request = call.request_context.request
        assert request is not None
        token = request.headers["authorization"].partition(" ")[2]
        transport = httpx.ASGITransport(self._gateway, raise_app_exceptions=False)
        return AsyncCortex(
            request.scope["aura.cortex"], url="http://localhost", token=token, _transport=transport
        )
