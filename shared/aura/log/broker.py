"""The connection to NATS, with the few JetStream calls that the rest is built on."""

import asyncio
import json
import ssl
from collections.abc import AsyncGenerator, Awaitable, Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import nats
import structlog
from nats.aio.client import Client
from nats.js.api import RawStreamMsg
from nats.js.errors import APIError, NoStreamResponseError, NotFoundError, ServiceUnavailableError

from aura.errors import Unavailable
from aura.log.layout import ACCOUNTS, INSIDE, user_in

REQUEST_SECONDS = 5
PATIENCE_SECONDS = 15
_WRONG_LAST_SEQUENCE = (10071, 10164)
_NO_MESSAGE = 10037
_PASSING = (
    TimeoutError,
    NoStreamResponseError,
    ServiceUnavailableError,
    nats.errors.NoRespondersError,
    nats.errors.OutboundBufferLimitError,
)

T = TypeVar("T")
logger = structlog.get_logger()


class Stored(NamedTuple):
    position: int
    subject: str
    time: datetime
    data: bytes


class Overtaken(Exception):
    """Someone else wrote to a guarded subject first."""


async def patiently(call: Callable[[], Awaitable[T]]) -> T:
    """Ride out a restart or a change of leader. The call must be safe to repeat."""
    deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
    while True:
        try:
            return await call()
        except _PASSING as error:
            if asyncio.get_running_loop().time() > deadline:
                raise Unavailable(f"NATS JetStream is not answering ({error or 'timeout'})") from error
            await asyncio.sleep(0.2)


class Broker:
    def __init__(self, client: Client, connect_to: Callable[[str], Awaitable["Broker"]]) -> None:
        self._connect_to = connect_to
        self._others: dict[str, Broker] = {}
        self._connecting = asyncio.Lock()
        self.client = client
        self.jetstream = client.jetstream(timeout=REQUEST_SECONDS)

    @classmethod
    async def connect(
        cls, url: str, user: str, password: str, tls_ca: Path | None = None, account: str = INSIDE
    ) -> "Broker":
        last_error: list[Exception] = []

        async def report(error: Exception) -> None:
            last_error[:] = [error]
            logger.warning("nats error", error=str(error) or type(error).__name__)

        # The user and password always come from the service's secrets, never from the URL.
        servers = [
            f"{each.partition('://')[0]}://{each.rpartition('@')[2].split('://')[-1]}"
            for each in url.split(",")
        ]
        client = Client()
        secured = any(each.startswith("tls://") for each in servers)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await client.connect(
                    servers,
                    user=user_in(account, user),
                    password=password,
                    name=user,
                    inbox_prefix=f"_AURA.{user}",
                    max_reconnect_attempts=-1,
                    reconnect_time_wait=0.2,  # type: ignore[arg-type]
                    ping_interval=5,
                    pending_size=16 * 2**20,
                    error_cb=report,
                    tls=ssl.create_default_context(cafile=tls_ca) if secured else None,
                )
        except TimeoutError:
            cause = last_error[0] if last_error else "timeout"
            raise Unavailable(f"cannot connect to NATS at {', '.join(servers)}: {cause}") from None
        if secured and not client._server_info.get("tls_required"):  # the library would go on in the clear
            await client.close()
            raise Unavailable(
                f"NATS at {', '.join(servers)} does not require TLS; configure it, or use nats://"
            )
        return cls(client, partial(cls.connect, url, user, password, tls_ca))

    async def beside(self, account: str) -> "Broker":
        """The same holder's connection to another account."""
        if account == INSIDE:
            return self
        async with self._connecting:
            if account not in self._others:
                self._others[account] = await self._connect_to(account)
        return self._others[account]

    async def holding(self, stream: str) -> "Broker":
        return await self.beside(ACCOUNTS.get(stream, INSIDE))

    async def ask(self, call: str, body: object = None) -> dict[str, Any]:
        """A call of the JetStream API that the library lacks, or of which it hides a part."""
        data = b"" if body is None else json.dumps(body).encode()
        reply = await patiently(lambda: self.client.request(f"$JS.API.{call}", data, REQUEST_SECONDS))
        answer: dict[str, Any] = json.loads(reply.data)
        if "error" in answer:
            raise Unavailable(f"NATS JetStream refused {call}: {answer['error']['description']}")
        return answer

    async def publish(
        self, subject: str, data: bytes, message_id: str | None = None, after: int | None = None
    ) -> int:
        """Store one message. With `after`, only if that is still the last position on its subject."""
        headers = {"Nats-Msg-Id": message_id} if message_id else {}
        if after is not None:
            headers["Nats-Expected-Last-Subject-Sequence"] = str(after)
        try:
            ack = await patiently(lambda: self.jetstream.publish(subject, data, headers=headers or None))
        except APIError as error:
            if error.err_code not in _WRONG_LAST_SEQUENCE:
                raise Unavailable(f"NATS JetStream refused the write: {error.description}") from error
            # A first try whose answer was lost may be the very write that is in the way.
            stored = await self.next(self._stream_of(subject), subject, after or 0)
            if stored and stored.data == data:
                return stored.position
            raise Overtaken(subject) from None
        return ack.seq

    async def delete(self, stream: str, position: int) -> None:
        """Unlike a stream limit, this overwrites the message on disk. Another replica may be first."""
        try:
            await patiently(lambda: self.jetstream.delete_msg(stream, position))
        except APIError as error:
            if not any(sign in str(error.description) for sign in ("not found", "no message")):
                raise

    @staticmethod
    def _stream_of(subject: str) -> str:
        return f"AURA_{subject.split('.')[1].upper()}"

    async def last(self, stream: str, subject: str) -> Stored | None:
        return await self._get(lambda: self.jetstream.get_last_msg(stream, subject))

    async def scan(self, stream: str, subject: str, after: int = 0) -> AsyncGenerator[Stored, None]:
        """Every message on the subjects after a position, up to the last one there is."""
        while stored := await self.next(stream, subject, after):
            yield stored
            after = stored.position

    async def next(self, stream: str, subject: str, after: int = 0) -> Stored | None:
        return await self._get(lambda: self.jetstream.get_msg(stream, after + 1, subject, next=True))

    async def _get(self, call: Callable[[], Awaitable[RawStreamMsg]]) -> Stored | None:
        try:
            raw = await patiently(call)
        except NotFoundError as error:
            if error.err_code == _NO_MESSAGE:
                return None
            raise Unavailable(
                f"JetStream is not set up ({error.description}); run `aura provision`"
            ) from None
        assert raw.seq and raw.subject and raw.time
        return Stored(raw.seq, raw.subject, raw.time, raw.data or b"")

    async def end_of(self, stream: str) -> int:
        return (await patiently(lambda: self.jetstream.stream_info(stream))).state.last_seq

    async def close(self) -> None:
        for each in (*self._others.values(), self):
            await each.client.close()
