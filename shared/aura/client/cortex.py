"""The Python client, sync and async."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack

import httpx

from aura.api import AuditEntry, Commit, FileReport
from aura.client.areas.actions import Actions
from aura.client.areas.decisions import Decisions
from aura.client.areas.installation import Installation
from aura.client.areas.knowledge import KnowledgeCalls
from aura.client.areas.mailboxes import MailboxCalls
from aura.client.areas.mind import MindCalls
from aura.client.areas.notices import NoticeCalls
from aura.client.areas.register import RegisterCalls
from aura.client.areas.setup import Setup
from aura.client.areas.signals import Signals
from aura.client.calls import Call, items, part
from aura.client.connection import CortexError, Gateway, as_request
from aura.client.uploads import Reading, upload

__all__ = ["AsyncCortex", "Cortex", "CortexError"]

WAIT_SECONDS = 25
RETRY_SECONDS = 1

T = TypeVar("T")


class _Client(
    Setup,
    Signals,
    KnowledgeCalls,
    Decisions,
    MindCalls,
    RegisterCalls,
    Actions,
    Installation,
    MailboxCalls,
    NoticeCalls,
):
    def __init__(self, name: str, url: str | None, token: str | None) -> None:
        self.name, self.position = name, 0
        self._gateway = Gateway(url, token)

    def _commits(self, since: int | None) -> Call[list[Commit]]:
        """Waits for some after a position. With none, gives the latest."""

        def read(response: httpx.Response) -> list[Commit]:
            together = groupby(items(AuditEntry)(response), lambda each: (each.position, each.recorded_at))
            return [Commit(position=at, recorded_at=time, events=list(each)) for (at, time), each in together]

        query = {"commits": 1, "after": "head"} if since is None else {"commits": 100, "wait": WAIT_SECONDS}
        return self._get(read, "/audit", since=since, **query)


def _passes(error: CortexError) -> bool:
    return error.status == 429 or error.status > 500


class Cortex(_Client):
    """One cortex. The URL and token default to AURA_URL and AURA_TOKEN, then to the stack in AURA_HOME.

    Reads wait for this object's own writes. Those of knowledge take `valid_at`, `known_at` and `after`.
    """

    def __init__(self, name: str = "default", *, url: str | None = None, token: str | None = None) -> None:
        super().__init__(name, url, token)
        self._http = self._gateway.client(httpx.Client)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def _send(self, call: Call[T]) -> T:
        with self._gateway.answering():
            return call.read(self._gateway.accepted(self._http.request(**as_request(call))))

    def subscribe(self, since: int | None = None) -> Iterator[Commit]:
        """Each commit after a position (default: now), once and in order, for ever and through outages.

        Keep the `position` of the last one that you handled, and give it as `since` to resume.
        """
        if since is None:
            since = max((each.position for each in self._send(self._commits(None))), default=0)
        return self._follow(since)

    def _follow(self, since: int) -> Iterator[Commit]:
        while True:
            try:
                commits = self._send(self._commits(since))
            except CortexError as error:
                if not _passes(error):
                    raise
                time.sleep(RETRY_SECONDS)
                continue
            for commit in commits:
                since = commit.position
                yield commit

    @contextmanager
    def _streamed(self, call: Call[Any], **more: Any) -> Iterator[httpx.Response]:
        with self._gateway.answering(), self._http.stream(**as_request(call) | more) as response:
            if not response.is_success:
                response.read()
            yield self._gateway.accepted(response)

    def ingest(
        self,
        path: str | PathLike[str],
        *,
        progress: Callable[[float], object] | None = None,
        **reading: Unpack[Reading],
    ) -> FileReport:
        """One file, with the options of `aura ingest`. What could not be read is in `failed`."""
        with (
            upload(Path(path), reading) as (file, query),
            self._streamed(
                Call("POST", f"{self._path}/files", str, query=query),
                content=iter(partial(file.read, 2**20), b""),
                headers={"Accept": "application/x-ndjson"},
            ) as response,
        ):
            for line in map(json.loads, response.iter_lines()):
                if "detail" in line:
                    raise CortexError(line["status"], line["detail"])
                if "name" in line:
                    return self._noted(FileReport, line)
                if progress:
                    progress(line["progress"])
        raise CortexError(503, "the gateway stopped before the file was read; send it again")

    def original(self, file: str, path: str | PathLike[str]) -> None:
        """Save a file exactly as it came."""
        with (
            self._streamed(self._get(str, f"/files/{part(file)}/original")) as response,
            Path(path).open("wb") as copy,
        ):
            copy.writelines(response.iter_bytes())

    def export(self, path: str | PathLike[str]) -> None:
        """Save the whole cortex as JSON Lines, with its originals and in the clear."""
        with (
            self._streamed(self._get(str, "/export", after="head")) as response,
            Path(path).open("wb") as copy,
        ):
            copy.writelines(response.iter_bytes())


class AsyncCortex(_Client):
    """As `Cortex`, with `await` for its answers and `async for` for its lists."""

    def __init__(
        self,
        name: str = "default",
        *,
        url: str | None = None,
        token: str | None = None,
        _transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        super().__init__(name, url, token)
        self._http = self._gateway.client(httpx.AsyncClient, transport=_transport)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def _await(self, call: Call[T]) -> T:
        with self._gateway.answering():
            return call.read(self._gateway.accepted(await self._http.request(**as_request(call))))

    async def subscribe(self, since: int | None = None) -> AsyncIterator[Commit]:
        """As `Cortex.subscribe`. "Now" is when the iteration starts."""
        if since is None:
            since = max((each.position for each in await self._await(self._commits(None))), default=0)
        while True:
            try:
                commits = await self._await(self._commits(since))
            except CortexError as error:
                if not _passes(error):
                    raise
                await asyncio.sleep(RETRY_SECONDS)
                continue
            for commit in commits:
                since = commit.position
                yield commit

    async def _in_a_thread(self, work: Callable[[Cortex], T]) -> T:
        """Files on disk block."""
        with Cortex(self.name, url=self._gateway.url, token=self._gateway.token) as twin:
            twin.position = self.position
            result = await asyncio.to_thread(work, twin)
        self.position = max(self.position, twin.position)
        return result

    async def ingest(
        self,
        path: str | PathLike[str],
        *,
        progress: Callable[[float], object] | None = None,
        **reading: Unpack[Reading],
    ) -> FileReport:
        return await self._in_a_thread(lambda twin: twin.ingest(path, progress=progress, **reading))

    async def original(self, file: str, path: str | PathLike[str]) -> None:
        await self._in_a_thread(lambda twin: twin.original(file, path))

    async def export(self, path: str | PathLike[str]) -> None:
        await self._in_a_thread(lambda twin: twin.export(path))
