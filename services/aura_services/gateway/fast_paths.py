"""Answers a small signal and a plain belief without the framework, which costs more than they do."""

import re
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from aura.api import Belief, Receipt
from aura.commands import tokens
from aura.commands.standpoint import standpoint
from aura.deadlines import within
from aura.domain.access import require
from aura.domain.events.installation import TokenIssued
from aura.domain.inputs import read_json
from aura.domain.names import plain
from aura.store.queries import beliefs
from aura_services.gateway.signal_requests import accept

SMALL_BODY_BYTES = 16 * 1024
_PATH = re.compile(r"/v1/cortexes/([\w-]+)/(signals|belief)")
_MATTER, _STANDPOINT = {"subject", "predicate"}, ("after", "known_at", "valid_at")


def _is_small_signal(request: Request) -> bool:
    size = int(request.headers.get("content-length", 0))
    return request.method == "POST" and not request.scope["query_string"] and 0 < size <= SMALL_BODY_BYTES


def _is_plain_belief(request: Request) -> bool:
    query = request.query_params
    return (
        request.method == "GET"
        and query.keys() - _STANDPOINT == _MATTER
        and all(value and "\0" not in value for value in query.values())
    )


class FastPaths:
    """Stands before the application, and passes on every request that is at all unusual."""

    def __init__(self, app: FastAPI) -> None:
        self._app, self._state = app, app.state
        self._ways = {"signals": (_is_small_signal, self._signal), "belief": (_is_plain_belief, self._belief)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (scope["type"] == "http" and (path := _PATH.fullmatch(scope["path"]))):
            return await self._app(scope, receive, send)
        request, (fits, answer) = Request(scope, receive), self._ways[path[2]]
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme != "Bearer" or not fits(request):
            return await self._app(scope, receive, send)
        try:
            holder = await tokens.authenticate(self._state.core, token.strip())
            self._state.rates.spend(holder)
            reply = to_json(await answer(request, path[1], holder))
        except ClientDisconnect:
            return None
        except Exception as error:
            as_problem: Any = self._app.exception_handlers[Exception]
            problem: Response = await as_problem(request, error)
            return await problem(scope, receive, send)
        about = [(b"content-length", b"%d" % len(reply)), (b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": 200, "headers": about})
        return await send({"type": "http.response.body", "body": reply})

    async def _signal(self, request: Request, cortex: str, holder: TokenIssued) -> Receipt | list[Receipt]:
        sent, cause = read_json(await request.body()), request.headers.get("traceparent") or None
        require(holder, "send", plain(cortex))
        return await accept(self._state.core, self._state.intake, cortex, holder, sent, cause)

    async def _belief(self, request: Request, cortex: str, holder: TokenIssued) -> Belief:
        require(holder, "read", plain(cortex))
        query = request.query_params

        async def read() -> Belief:
            known = await standpoint(self._state.core, cortex, *map(query.get, _STANDPOINT))
            return await beliefs.belief(known, query["subject"], query["predicate"])

        return await within(self._state.settings.read_seconds, read(), cortex, request.is_disconnected)
