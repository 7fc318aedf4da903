"""What routes take from a request: the caller, the standpoint of a read, a page, and a JSON body."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Query, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.convertors import PathConvertor, register_url_convertor

from aura.commands import tokens
from aura.commands.standpoint import standpoint
from aura.core import Core
from aura.domain.access import ANY, Right, require
from aura.domain.events.installation import TokenIssued
from aura.domain.inputs import read_json
from aura.domain.names import plain
from aura.errors import Invalid, NotFound, TooLarge, Unauthenticated, Unavailable
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice, read_cursor
from aura_services.gateway.languages import LANGUAGE, in_callers_language, language_of
from aura_services.gateway.read_limits import in_time

MAX_BODY_BYTES = 32 * 2**20
MISSING_SECONDS = 2
CORTEX = "/v1/cortexes/{cortex}"
_ON_ANY_ROUTE = {"after", "valid_at", "known_at", "limit", "cursor"}  # a client may add them to every call
_READS_WITH_A_BODY = {f"{CORTEX}/{each}" for each in ("ask", "erasure/preview", "policy/test")}


class _AnyText(PathConvertor):
    regex = r"[\s\S]*"  # a signal's id may hold slashes, and line breaks too


register_url_convertor("text", _AnyText())


class _BoundedRequest(Request):
    """Reads a body of bounded size, as JSON whatever its Content-Type, with exact numbers."""

    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            body, declared = bytearray(), int(self.headers.get("content-length", 0))
            async for chunk in self.stream():
                body += chunk
                if max(declared, len(body)) > MAX_BODY_BYTES:
                    raise TooLarge(f"the body is over {MAX_BODY_BYTES // 2**20} MiB; send it in parts")
            self._body = bytes(body)
        return self._body

    async def json(self) -> Any:
        if not hasattr(self, "_json"):
            self._json = read_json(await self.body())
        return self._json


async def authenticated(request: Request) -> TokenIssued:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    # A calendar program can send no header.
    is_feed = getattr(request.scope.get("route"), "path", "") == f"{CORTEX}/due.ics"
    if is_feed and (key := request.query_params.get("key")):
        holder = await tokens.holder_of_feed(
            request.app.state.core, key, plain(request.path_params["cortex"])
        )
    elif scheme.lower() == "bearer":
        holder = await tokens.authenticate(request.app.state.core, token.strip())
    else:
        raise Unauthenticated("send a token as `Authorization: Bearer <token>`; `aura env` prints one")
    request.app.state.rates.spend(holder)
    return holder


def _parameters(of: Dependant) -> set[str]:
    names: set[str] = set()
    for each in of.query_params:
        model_fields = getattr(each.field_info.annotation, "model_fields", None)
        names.update(model_fields or [each.alias])
    return names.union(*map(_parameters, of.dependencies))


def _check_url(request: Request, parameters: set[str]) -> None:
    if "\0" in request.scope["path"] or any("\0" in value for value in request.query_params.values()):
        raise Invalid("the URL holds a NUL")
    # Ignored, a mistyped `known_at` would give today's answer as that day's.
    if unknown := request.query_params.keys() - parameters - _ON_ANY_ROUTE:
        taken = ", ".join(sorted(parameters)) or "none"
        raise Invalid(f"unknown query parameter {min(unknown)[:100]!r}; this route takes {taken}")


class Route(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, in_callers_language(endpoint), **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, parameters = super().get_route_handler(), _parameters(self.dependant)

        async def checked(incoming: Request) -> Response:
            LANGUAGE.set(language_of(incoming))
            incoming.state.content_type = incoming.headers.get("content-type", "")
            headers = [each for each in incoming.scope["headers"] if each[0] != b"content-type"]
            incoming.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            request = _BoundedRequest(incoming.scope, incoming.receive)
            # Before the body is read, so that a stranger costs nothing.
            request.state.token = await authenticated(request)
            _check_url(request, parameters)
            if self.body_field and await request.body():
                await request.json()
            if request.method != "GET" and self.path not in _READS_WITH_A_BODY:
                return await handle(request)
            return await in_time(request, read(request))

        async def read(request: Request) -> Response:
            try:
                return await handle(request)
            except NotFound:
                # What was written a moment ago should not be denied to a caller who left `after` out.
                cortex = request.path_params.get("cortex")
                if request.method != "GET" or not cortex or "known_at" in request.query_params:
                    raise
                core: Core = request.app.state.core
                with suppress(Unavailable):
                    await core.progress.wait(cortex, await core.reader.head(cortex), MISSING_SECONDS)
                return await handle(request)

        return checked


class Caller(NamedTuple):
    core: Core
    cortex: str
    token: TokenIssued

    @property
    def name(self) -> str:
        return self.token.principal


_BEARER = Depends(HTTPBearer(auto_error=False))  # only so that the OpenAPI document says so


def _may(right: Right) -> Callable[..., Awaitable[Caller]]:
    async def caller(
        request: Request, cortex: str, _: Annotated[HTTPAuthorizationCredentials, _BEARER]
    ) -> Caller:
        require(request.state.token, right, plain(cortex))
        return Caller(request.app.state.core, cortex, request.state.token)

    return caller


def _may_everywhere(right: Right) -> Callable[..., Awaitable[Caller]]:
    async def caller(request: Request, _: Annotated[HTTPAuthorizationCredentials, _BEARER]) -> Caller:
        require(request.state.token, right)
        return Caller(request.app.state.core, ANY, request.state.token)

    return caller


async def _anyone(request: Request, _: Annotated[HTTPAuthorizationCredentials, _BEARER]) -> Caller:
    return Caller(request.app.state.core, ANY, request.state.token)


Anyone = Annotated[Caller, Depends(_anyone)]
Reader = Annotated[Caller, Depends(_may("read"))]
Producer = Annotated[Caller, Depends(_may("send"))]
Agent = Annotated[Caller, Depends(_may("propose"))]
Operator = Annotated[Caller, Depends(_may("decide"))]
Eraser = Annotated[Caller, Depends(_may("erase"))]
Admin = Annotated[Caller, Depends(_may("administer"))]
InstallationReader = Annotated[Caller, Depends(_may_everywhere("read"))]
InstallationAdmin = Annotated[Caller, Depends(_may_everywhere("administer"))]


async def _known(
    request: Request,
    caller: Reader,
    after: Annotated[str | None, Query(description="Wait for this position, or for `head`.")] = None,
    known_at: Annotated[str | None, Query(description="A time or a position. Default: now.")] = None,
    valid_at: Annotated[str | None, Query(description="A date or a time. Default: now.")] = None,
) -> Knowledge:
    if cursor := request.query_params.get("cursor"):
        known_at = str(read_cursor(cursor)[0])
    return await standpoint(caller.core, caller.cortex, after, known_at, valid_at)


Known = Annotated[Knowledge, Depends(_known)]


async def _moment(request: Request, known: Known) -> datetime | None:
    """For lists that span all valid time unless one is asked for."""
    return known.valid_at if request.query_params.get("valid_at") else None


async def _part(
    cursor: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9, description="Items to skip, where there is no cursor.")] = 0,
) -> Slice:
    return Slice(read_cursor(cursor)[1] if cursor else offset, limit)


AskedMoment = Annotated[datetime | None, Depends(_moment)]
Part = Annotated[Slice, Depends(_part)]


async def _part_if_asked(request: Request, part: Part) -> Slice | None:
    """For replies that are whole unless a page is asked for."""
    return part if request.query_params.keys() & {"limit", "cursor"} else None


AskedPart = Annotated[Slice | None, Depends(_part_if_asked)]
