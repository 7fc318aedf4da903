"""What the root has said in the log: which keys may write what, and which cortexes live here."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

from aura.domain.events import Event
from aura.domain.events.base import TRUST
from aura.domain.events.installation import KeyCertified
from aura.domain.events.moves import MoveStep
from aura.domain.names import INSTALLATION
from aura.domain.stays import Stay, Stays
from aura.log.broker import Broker, Stored
from aura.log.keys import ContentKeys
from aura.log.layout import LOG, subject_of


class Trust:
    def __init__(
        self, broker: Broker, keys: ContentKeys, events_of: Callable[[Stored], Awaitable[list[Event]]]
    ) -> None:
        self._broker, self._keys, self._events_of = broker, keys, events_of
        self._certificates: dict[str, list[tuple[int, KeyCertified]]] = defaultdict(list)
        self._read_to = 0
        self._known_to = 0
        self._reading = asyncio.Lock()
        self.stays = Stays()

    async def read(self, sequence: int) -> None:
        """Learn all of it up to a sequence that the log has reached."""
        if sequence <= self._known_to:
            return
        async with self._reading:
            if sequence > self._known_to:
                async for stored in self._broker.scan(LOG, subject_of(INSTALLATION, TRUST), self._read_to):
                    for event in await self._events_of(stored):
                        if isinstance(event, KeyCertified):
                            self._certificates[event.key].append((stored.position, event))
                        elif isinstance(event, MoveStep):
                            self.stays.record(stored.position, event)
                            self._keys.forget()  # a move adds keys to blocks, and takes them out
                    self._read_to = stored.position
                self._known_to = max(sequence, self._known_to)

    async def read_all(self) -> None:
        await self.read(await self._broker.end_of(LOG))

    async def read_ahead(self, sequence: int) -> None:
        """As `read`, for one who will go on to later messages."""
        if sequence > self._known_to:
            await self.read_all()

    def passed(self, sequence: int) -> None:
        """The message there is on another topic. Where none is left unseen, that saves asking."""
        if sequence == self._known_to + 1:
            self._known_to = sequence

    def certificate(self, key: str, sequence: int) -> KeyCertified | None:
        """The last one for the key before a sequence."""
        earlier = [each for since, each in self._certificates.get(key, ()) if since < sequence]
        return earlier[-1] if earlier else None

    def signers(self) -> dict[str, set[str]]:
        """Each certified key, with all the events that it has ever been allowed."""
        return {
            key: {name for _, each in certificates for name in each.events}
            for key, certificates in self._certificates.items()
        }

    async def stay(self, cortex: str) -> Stay:
        """One that seems closed is looked up again. One that seems open shows otherwise in its own log."""
        if not self.stays.now(cortex).is_open:
            await self.read_all()
        return self.stays.now(cortex)

    async def require_open(self, cortex: str) -> None:
        if not (stay := await self.stay(cortex)).is_open:
            raise stay.refusal(cortex)
