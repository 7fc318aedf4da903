"""Takes in the body of `POST /signals`. Small requests skip the framework, which costs more than they do."""

import re
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from aura import tracing
from aura.api import Receipt
from aura.commands import tokens
from aura.commands.intake import Checked, Intake
from aura.core import Core
from aura.domain.access import require
from aura.domain.events.installation import TokenIssued
from aura.domain.inputs import read_json, validated
from aura.domain.intake import Arrival
from aura.domain.names import fresh_id, plain
from aura.domain.signals import MAX_SIGNALS_IN_LIST, SIGNAL
from aura.errors import AuraError, Invalid

SMALL_BODY_BYTES = 16 * 1024
_PATH = re.compile(r"/v1/cortexes/([\w-]+)/signals")


def _of_one(error: AuraError, index: int) -> AuraError:
    return type(error)(
        f"signal [{index}]: {error.detail.rstrip('.')}. None of the list was stored.",
        index=index,
        signal_detail=error.detail,
    )


def _arrival(core: Core, cortex: str, token: TokenIssued, raw: Any, cause: str | None) -> Arrival:
    signal = validated(SIGNAL, raw)
    with tracing.span("signal", [cause], cortex=cortex):
        name, trace = signal.id or fresh_id("http"), tracing.current()
    return Arrival(signal, name, token.principal, core.now(), trace=trace, is_new=not signal.id)


async def accept(
    core: Core, intake: Intake, cortex: str, token: TokenIssued, body: Any, cause: str | None
) -> Receipt | list[Receipt]:
    if not isinstance(body, list):
        return await intake.accept(cortex, _arrival(core, cortex, token, body, cause), token.origins)
    if len(body) > MAX_SIGNALS_IN_LIST:
        raise Invalid(f"a list holds at most {MAX_SIGNALS_IN_LIST:,} signals, and this one has {len(body):,}")
    arrivals, checked = [], list[Checked]()
    for index, raw in enumerate(body):
        try:
            arrivals.append(_arrival(core, cortex, token, raw, cause))
        except Invalid as error:
            raise _of_one(error, index) from None
    for index, result in enumerate(await intake.check(cortex, arrivals, [token.origins] * len(body))):
        if isinstance(result, AuraError):
            raise _of_one(result, index)
        checked.append(result)
    return await intake.append(cortex, checked, whole=True)


class SmallSignals:
    """Stands before the application, and passes on every request that is at all unusual."""

    def __init__(self, app: FastAPI) -> None:
        self._app, self._state = app, app.state

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("method") == "POST" and not scope["query_string"] and _PATH.fullmatch(scope["path"])
        headers: dict[bytes, bytes] = dict(reversed(scope["headers"])) if path else {}
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        if not (
            path and scheme == "Bearer" and 0 < int(headers.get(b"content-length", 0)) <= SMALL_BODY_BYTES
        ):
            return await self._app(scope, receive, send)
        try:
            cause = headers.get(b"traceparent", b"").decode("latin-1") or None
            reply = to_json(await self._accept(path[1], token.strip(), cause, receive))
        except ClientDisconnect:
            return None
        except Exception as error:
            as_problem: Any = self._app.exception_handlers[Exception]
            problem: Response = await as_problem(Request(scope), error)
            return await problem(scope, receive, send)
        about = [(b"content-length", b"%d" % len(reply)), (b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": 200, "headers": about})
        return await send({"type": "http.response.body", "body": reply})

    async def _accept(
        self, cortex: str, token: str, cause: str | None, receive: Receive
    ) -> Receipt | list[Receipt]:
        core = self._state.core
        holder = await tokens.authenticate(core, token)
        self._state.rates.spend(holder)
        body, more = b"", True
        while more:
            if (message := await receive())["type"] == "http.disconnect":
                raise ClientDisconnect
            body, more = body + message.get("body", b""), message.get("more_body", False)
        sent = read_json(body)
        require(holder, "send", plain(cortex))
        return await accept(core, self._state.intake, cortex, holder, sent, cause)
