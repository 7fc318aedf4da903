"""Holds a read to its deadline and its cortex's share of the pool, and ends it when its client leaves."""

from collections.abc import AsyncIterable, AsyncIterator, Coroutine
from typing import Any, TypeVar

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from aura.deadlines import within
from aura.domain.names import INSTALLATION

T = TypeVar("T")


async def in_time(request: Request, read: Coroutine[Any, Any, Response]) -> Response:
    seconds = request.app.state.settings.read_seconds
    cortex = request.path_params.get("cortex", INSTALLATION)
    response = await within(seconds, read, cortex, request.is_disconnected)
    if isinstance(response, StreamingResponse):
        response.body_iterator = _each_in_time(response.body_iterator, seconds, cortex)
    return response


async def _each_in_time(body: AsyncIterable[T], seconds: float, cortex: str) -> AsyncIterator[T]:
    parts = aiter(body)

    async def following() -> T | None:
        return await anext(parts, None)

    while (part := await within(seconds, following(), cortex)) is not None:
        yield part
