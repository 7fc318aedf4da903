"""The one place where a process is wired to the log and the projections."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from aura.domain.access import Tokens
from aura.domain.actions.limits import Allowance
from aura.domain.actions.states import ActionLifecycle
from aura.domain.charter import CharterState
from aura.domain.events.base import CHARTER
from aura.domain.knowledge.periods import BEGINNING, INSTANT
from aura.domain.mailboxes import Mailboxes
from aura.domain.mind.ticks import Mind
from aura.domain.names import Namer, plain
from aura.domain.notices.channels import Channels
from aura.errors import NotFound, Unavailable
from aura.log.broker import Broker
from aura.log.hints import Hints
from aura.log.keys import ContentKeys
from aura.log.layout import KEYS, LOG, MARKS, NAMING_KEY, RESTORING, subject_of
from aura.log.reader import LogCommit, Reader
from aura.log.repository import Repository
from aura.log.signing import Signer
from aura.log.writer import Writer
from aura.settings import Secrets
from aura.store.database import SCHEMA, Database, conninfo
from aura.store.knowledge import Aids, Knowledge
from aura.store.locks import Locks
from aura.store.progress import Progress
from aura.store.queries import commits
from aura.store.server import require_fit_server


class Core:
    def __init__(
        self, broker: Broker, db: Database, secrets: Secrets, postgres_url: str, naming_key: bytes
    ) -> None:
        self._secrets = secrets
        self._postgres_url = postgres_url
        self._naming_key = naming_key
        self._last_time = BEGINNING
        self.root_key = secrets.root_public_key
        self.broker = broker
        self.db = db
        self.aids = Aids()
        self.keys = ContentKeys(broker, naming_key)
        self.hints = Hints(broker)
        self.reader = Reader(broker, self.keys, secrets.root_public_key)
        self.writer = Writer(broker, self.keys, self.hints, Signer(secrets.signing_key), self.reader.trust)
        self.progress = Progress(db, broker, self.reader, self.hints)
        self.locks = Locks(self.conninfo())
        log: tuple[Any, ...] = (broker, self.reader, self.writer)
        self.charters = Repository(CharterState, *log)
        self.tokens = Repository(Tokens, *log)
        self.mailboxes = Repository(Mailboxes, *log)
        self.channels = Repository(Channels, *log)
        self.actions = Repository(ActionLifecycle, *log)
        self.allowances = Repository(Allowance, broker, self.reader, self.writer, snapshot=())
        self.minds = Repository(Mind, broker, self.reader, self.writer, snapshot=("last_tick",))

    @classmethod
    @asynccontextmanager
    async def open(
        cls, nats_url: str, postgres_url: str, secrets: Secrets, tls_ca: Path | None = None
    ) -> AsyncIterator["Core"]:
        async with AsyncExitStack() as stack:
            broker = await Broker.connect(nats_url, secrets.nats_user, secrets.nats_password, tls_ca)
            stack.push_async_callback(broker.close)
            db = await Database.pooled(
                conninfo(postgres_url, secrets.postgres_user, secrets.postgres_password)
            )
            stack.push_async_callback(db.close)
            naming_key = await broker.next(KEYS, NAMING_KEY)  # the first: a stray reply can land behind it
            if naming_key is None:
                raise Unavailable(
                    "the key store has no naming key; run `aura provision`, or restore the store"
                )
            core = cls(broker, db, secrets, postgres_url, naming_key.data)
            stack.push_async_callback(core.locks.close)
            await core.hints.subscribe("folded")
            yield core

    async def require_fit(self) -> None:
        """Refuses an unfit PostgreSQL, a half-restored store, and one that a newer version provisioned."""
        await require_fit_server(self.conninfo())
        if (mark := await self.broker.last(MARKS, RESTORING)) and mark.data == RESTORING.encode():
            raise Unavailable("a restore into this store did not finish; run `aura restore` again")
        await self.reader.trust.read_all()

    def conninfo(self, schema: str = SCHEMA) -> str:
        return conninfo(
            self._postgres_url, self._secrets.postgres_user, self._secrets.postgres_password, schema
        )

    def now(self) -> datetime:
        """Never the same twice, so that signals sent in order are stated in order."""
        self._last_time = max(datetime.now(UTC), self._last_time + INSTANT)
        return self._last_time

    def namer(self, cortex: str) -> Namer:
        """Load the charter first: a cortex that has just moved in brings a key of its own."""
        if moved := self.reader.trust.stays.now(cortex).copying:
            return Namer(bytes.fromhex(moved.content.key), None)
        return Namer(self._naming_key, cortex)

    async def commit_at(self, cortex: str, position: int) -> LogCommit:
        """One that the projections have, from the log itself."""
        sequence = await commits.sequence_of(self.db, cortex, position)
        stored = await self.broker.next(LOG, subject_of(cortex), sequence - 1)
        assert stored
        return await self.reader.open(stored)

    async def charter(self, cortex: str) -> CharterState:
        """From the log itself, so it is current however far the projections lag."""
        await self.reader.trust.stay(plain(cortex))
        charter, stay = await self.charters.load(cortex, CHARTER), self.reader.trust.stays.now(cortex)
        if stay.ended or (stay.move and not stay.move.leaving):  # one that is leaving can still be read
            raise stay.refusal(cortex)
        if not charter.exists:
            raise NotFound(f"there is no cortex {cortex}; create it with `aura cortex set {cortex}`")
        return charter

    async def latest(self, cortex: str) -> Knowledge:
        """What a decision must be made from: the projections, once they have reached the cortex's head."""
        charter, head = await asyncio.gather(self.charter(cortex), self.reader.head(cortex))
        await self.progress.wait(cortex, head)
        return Knowledge(self.db, cortex, head, self.namer(cortex), self.now(), charter.zone, self.aids)
