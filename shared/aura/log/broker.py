"""The connection to NATS, with the few JetStream calls that the rest is built on."""

import asyncio
import json
import ssl
from binascii import a2b_base64
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import nats
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.errors import APIError, NoStreamResponseError, NotFoundError, ServiceUnavailableError
from pydantic_core import from_json, to_json

from aura.errors import Unavailable
from aura.log.layout import ACCOUNTS, INSIDE, user_in

REQUEST_SECONDS = 5
PATIENCE_SECONDS = 15
AHEAD_FROM, MAX_AHEAD = 8, 32  # messages; the most in flight must fit the server's 64 MiB for a connection
NEAR, SMALL_BYTES = 4, 32 * 1024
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


def _stored(message: dict[str, Any]) -> Stored:
    data, time = a2b_base64(message.get("data", "")), datetime.fromisoformat(message["time"])
    return Stored(message["seq"], message["subject"], time, data)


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

    @property
    def again(self) -> Callable[[], Awaitable["Broker"]]:
        """Makes another connection like this one. It can be sent to another process."""
        return partial(self._connect_to, INSIDE)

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
        return await self._get(stream, {"last_by_subj": subject})

    async def scan(self, stream: str, subject: str, after: int = 0) -> AsyncGenerator[Stored, None]:
        """Every message on the subjects after a position, up to the last one there is."""
        in_a_row = 0
        while True:
            # Where small messages have come one after another, more are likely to: ask for them at once.
            ahead = await self._ahead(stream, subject, after, in_a_row // 2) if in_a_row >= AHEAD_FROM else []
            if not ahead:
                if not (stored := await self.next(stream, subject, after)):
                    return
                ahead = [stored]
            for stored in ahead:
                is_near = stored.position <= after + NEAR and len(stored.data) <= SMALL_BYTES
                in_a_row, after = min(in_a_row + 1, 2 * MAX_AHEAD) if is_near else 0, stored.position
                yield stored

    async def _ahead(self, stream: str, subject: str, after: int, count: int) -> list[Stored]:
        """Some of the next messages, with none left out. Any trouble is left for `next` to meet."""
        inbox, replies, done = self.client.new_inbox(), dict[int, bytes](), asyncio.Event()

        async def receive(reply: Msg) -> None:
            replies[int(reply.subject.rpartition(".")[2])] = reply.data
            if len(replies) == count:
                done.set()

        with suppress(nats.errors.Error, TimeoutError):
            subscription = await self.client.subscribe(f"{inbox}.*", cb=receive)
            try:
                for start in range(after + 1, after + 1 + count):
                    asked = to_json({"seq": start, "next_by_subj": subject})
                    await self.client.publish(f"$JS.API.STREAM.MSG.GET.{stream}", asked, f"{inbox}.{start}")
                await asyncio.wait_for(done.wait(), REQUEST_SECONDS)
            finally:
                await subscription.unsubscribe()
        found = []
        while (reply := replies.get(after + 1)) and (message := from_json(reply).get("message")):
            found.append(_stored(message))
            after = found[-1].position
        return found

    async def next(self, stream: str, subject: str, after: int = 0) -> Stored | None:
        return await self._get(stream, {"seq": after + 1, "next_by_subj": subject})

    async def _get(self, stream: str, asked: Mapping[str, object]) -> Stored | None:
        async def call() -> Stored | None:
            subject = f"$JS.API.STREAM.MSG.GET.{stream}"
            answer = from_json((await self.client.request(subject, to_json(asked), REQUEST_SECONDS)).data)
            if (error := answer.get("error")) and error.get("err_code") != _NO_MESSAGE:
                APIError.from_error(error)  # raises the kind that fits
            return None if error else _stored(answer["message"])

        try:
            return await patiently(call)
        except NotFoundError as error:
            raise Unavailable(
                f"JetStream is not set up ({error.description}); run `aura provision`"
            ) from None

    async def end_of(self, stream: str) -> int:
        return (await patiently(lambda: self.jetstream.stream_info(stream))).state.last_seq

    async def close(self) -> None:
        for each in (*self._others.values(), self):
            await each.client.close()
