"""The webhook adapter: POSTs the action as JSON."""

import asyncio

import httpx

from aura.domain.answers import Action
from aura.domain.events.charter import Operation
from aura.domain.text import clean
from aura_services.action_adapters.outcome import Outcome

MOST_REPLY_BYTES = 4000
_TRY_LATER = (408, 429, 503)


async def post(client: httpx.AsyncClient, cortex: str, action: Action, operation: Operation) -> Outcome:
    body = {
        "cortex": cortex,
        **action.model_dump(include={"id", "operation", "arguments", "reason", "premises", "digest"}),
    }
    headers = {"Idempotency-Key": action.id, "Accept-Encoding": "identity"}
    status, reply = None, b""
    try:
        async with (
            asyncio.timeout(operation.timeout_seconds),
            client.stream("POST", operation.settings["url"], json=body, headers=headers) as response,
        ):
            status = response.status_code
            async for chunk in response.aiter_raw():
                if len(reply := reply + chunk) >= MOST_REPLY_BYTES:
                    break
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        return Outcome("failed", f"the receiver could not be reached ({type(error).__name__})", passing=True)
    except (httpx.HTTPError, TimeoutError) as error:
        if status is None:
            return Outcome(
                "unknown", f"the request went out and no answer came ({type(error).__name__})", passing=True
            )
    assert status is not None
    said = clean(reply[:MOST_REPLY_BYTES].decode(errors="replace")).strip()
    summary = f"the receiver answered HTTP {status}"
    if 200 <= status < 300:
        return Outcome("succeeded", summary, said)
    if status < 500 or status in _TRY_LATER:
        return Outcome("failed", summary, said, passing=status in _TRY_LATER)
    # A server that broke, or a proxy that gave up, may have had the effect first.
    return Outcome("unknown", summary, said, passing=True)
