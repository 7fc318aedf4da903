"""Calls a tool on an MCP server, over streamable HTTP."""

from contextlib import suppress
from typing import Any, cast

from pydantic import Field

from aura.adapters.base import Adapter, Effect, Outcome, SecretName, Url
from aura.adapters.web import CONNECT_SECONDS


class Tool(Adapter):
    url: Url
    tool: str = Field(min_length=1)
    token: SecretName | None = None

    async def run(self, effect: Effect) -> Outcome:
        # Imported here: the SDK is slow to load, and the gateway only checks the settings.
        import httpx2
        from mcp import Client, MCPError
        from mcp.client.streamable_http import streamable_http_client

        headers = {"Authorization": f"Bearer {effect.secret(self.token)}"} if self.token else {}
        outcome = Outcome("failed", "the MCP server could not be reached", passing=True)
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        # The SDK's errors come wrapped in groups, also while closing; how far it got says what they mean.
        with suppress(Exception):
            async with (
                httpx2.AsyncClient(headers=headers, timeout=timeout) as http,
                Client(streamable_http_client(str(self.url), http_client=http)) as client,
            ):
                outcome = Outcome("unknown", "the call went out and no result came", passing=True)
                try:
                    result = await client.call_tool(
                        self.tool, effect.arguments, meta=cast(Any, {"idempotencyKey": effect.id})
                    )
                except MCPError as error:
                    outcome = Outcome("unknown", "the MCP server reported an error", error.message)
                else:
                    said = "\n".join(part.text for part in result.content if part.type == "text")
                    # A tool that raised may have got part of the way.
                    outcome = (
                        Outcome("unknown", "the tool reported an error", said)
                        if result.is_error
                        else Outcome("succeeded", "the tool ran", said)
                    )
        return outcome
