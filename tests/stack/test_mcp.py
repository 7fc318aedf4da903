import os
from contextlib import asynccontextmanager

import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

from tests.harness.installation import AURA
from tests.harness.phrases import reaches

RENT = {"subject": "Lease 9", "predicate": "rent", "value": "1850 EUR", "quote": "1850 EUR"}


@asynccontextmanager
async def connected(stack, cortex, role, transport="http"):
    token = cortex.create_token(role).token
    if transport == "stdio":
        env = os.environ | {"AURA_URL": stack.url, "AURA_TOKEN": token}
        server = StdioServerParameters(command=AURA[0], args=[*AURA[1:], "mcp", "-c", cortex.name], env=env)
        async with Client(server) as client:
            yield client
    else:
        async with (
            create_mcp_http_client({"Authorization": f"Bearer {token}"}) as http,
            Client(streamable_http_client(f"{stack.url}/mcp", http_client=http)) as client,
        ):
            yield client


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_an_agent_records_reads_ticks_and_proposes_but_cannot_approve(
    stack, cortex, receiver, transport
):
    cortex.configure(daily_ticks=0)
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource) when { context.approved };")
    async with connected(stack, cortex, "agent", transport) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        tools = {each.name for each in (await client.list_tools()).tools if each.description}
        reading = {"search", "beliefs", "why", "register", "due", "changes", "contradictions"}
        assert tools == reading | {"record", "get_view", "commit_tick", "propose_action"}
        (claim,) = (await call("record", text="The rent is 1850 EUR.", origin="contract", claims=[RENT]))[
            "claims"
        ]
        for asked in ({}, {"predicate": "rent"}):
            assert (await call("beliefs", subject="Lease 9", **asked))["items"][0]["status"] == "held"
        assert (await call("search", query="rent"))["items"]
        view = await call("get_view")
        assert (await call("commit_tick", view=view["view"], proposals=[{"kind": "goal", "text": "Pay"}]))[
            "accepted"
        ]
        action = (
            await call("propose_action", operation="pay", arguments={}, reason="Due", premises=[claim])
        )["id"]
        assert [node["kind"] for node in (await call("why", id=action))["nodes"]] == [
            "action",
            "claim",
            "signal",
        ]
        refused = await client.call_tool("record", {"text": "Other words.", "claims": [RENT]})
        assert refused.is_error and "does not occur" in refused.content[0].text
    reaches(cortex, action, "awaiting_approval")
    assert not receiver.requests


async def test_a_reader_cannot_record_and_a_stranger_cannot_connect(stack, cortex):
    async with connected(stack, cortex, "reader") as client:
        refused = await client.call_tool("record", {"text": "Hello."})
    assert refused.is_error and "may not send" in refused.content[0].text
    async with httpx.AsyncClient(trust_env=False) as http:
        assert (await http.post(f"{stack.url}/mcp", json={})).status_code == 401


async def test_an_argument_that_a_tool_lacks_is_refused(stack, cortex):
    async with connected(stack, cortex, "agent") as client:
        refused = await client.call_tool("beliefs", {"subject": "Lease 9", "as_of": "2026-04-01"})
        schemas = [tool.input_schema for tool in (await client.list_tools()).tools]
    assert refused.is_error and "no argument 'as_of'" in refused.content[0].text
    assert all("description" in each for schema in schemas for each in schema["properties"].values())


def test_a_page_of_another_site_is_refused_even_with_a_token(stack):
    def status(origin):
        headers = {"Authorization": f"Bearer {stack.root.admin_token}", "Accept": "application/json"}
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        headers |= {"Origin": origin}
        return httpx.post(f"{stack.url}/mcp", json=ping, headers=headers, trust_env=False).status_code

    refused = ["https://example.com", "http://localhost.example.com", "null"]
    assert [status(each) for each in refused] == [403] * 3
    assert [status(each) for each in (stack.url, "https://agents.example")] == [200, 200]
