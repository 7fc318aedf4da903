"""`/mcp`: the MCP tools over streamable HTTP. It keeps no session, so any replica can answer."""

import asyncio
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from aura.domain.access import ANY
from aura.domain.names import DEFAULT_CORTEX
from aura_services.gateway.requests import authenticated

if TYPE_CHECKING:
    from aura import AsyncCortex
    from aura_services.mcp.server import Call


class McpEndpoint:
    def __init__(self, gateway: ASGIApp) -> None:
        self._gateway = gateway
        self._app: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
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
        # A page that rebinds its name to this address still has no token.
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
