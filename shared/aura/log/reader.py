"""Opens stored messages: signature, certificate, keys, then validated events."""

import asyncio
import hashlib
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from aura.domain.events import Event
from aura.domain.events.base import ERASURES, TRUST, UNGUARDED_TOPICS
from aura.domain.events.installation import KeyCertified
from aura.domain.events.reality import ContentErased, SignalErased
from aura.domain.names import INSTALLATION
from aura.log.broker import Broker, Stored
from aura.log.envelope import (
    WIRE_EVENTS,
    NoCommit,
    Unreadable,
    WireEvent,
    decode_event,
    parse_commit,
    unframed,
)
from aura.log.keys import ContentKeys
from aura.log.layout import LOG, Address, address_of, subject_of
from aura.log.objects import get_object
from aura.log.signing import signed_by


class Entry(NamedTuple):
    event: Event
    key: str | None


@dataclass(frozen=True, slots=True)
class LogCommit:
    id: str
    cortex: str
    topic: str
    position: int
    time: datetime
    digest: str
    follows: int | None
    entries: list[Entry]

    def continues(self, last_on_topic: int) -> bool:
        """The guard header is the publisher's to omit, so the signed `follows` is what counts."""
        return self.topic in UNGUARDED_TOPICS or self.follows == last_on_topic


class Reader:
    def __init__(self, broker: Broker, keys: ContentKeys, root_key: str) -> None:
        self._broker = broker
        self.keys = keys
        self._root_key = root_key
        self._certificates: dict[str, list[tuple[int, KeyCertified]]] = defaultdict(list)
        self._trust_read_to = 0
        self._trust_known_to = 0
        self._reading_trust = asyncio.Lock()
        self._erased: dict[str, set[str]] = defaultdict(set)  # signals' ids, and keys
        self._erasures_read_to: dict[str, int] = defaultdict(int)

    async def head(self, cortex: str) -> int:
        stored = await self._broker.last(LOG, subject_of(cortex))
        return stored.position if stored else 0

    async def open(self, stored: Stored) -> LogCommit:
        """Raises NoCommit for a message to quarantine, and Unreadable for one that must stop the fold."""
        address = address_of(stored.subject)
        if address is None:
            raise NoCommit("its subject is not one of the log's")
        frame = unframed(stored.data)
        if not signed_by(frame.signer, frame.signature, stored.subject, frame.commit):
            raise NoCommit("its signature does not match its bytes and subject")
        by_root = frame.signer == self._root_key
        certificate = None
        if not by_root and address.topic != TRUST:
            certificate = await self.certificate(frame.signer, stored.position)
        if not by_root and certificate is None:
            raise NoCommit("the root key has not certified the key that signed it")
        commit = parse_commit(frame.commit)
        wires = commit.events
        if commit.object:
            wires = WIRE_EVENTS.validate_json(await get_object(self._broker, commit.object))
        if certificate and (barred := {wire.name for wire in wires} - set(certificate.events)):
            raise NoCommit(f"the key of {certificate.service} may not write {', '.join(sorted(barred))}")
        entries = [await self._entry(wire, address) for wire in wires]
        digest = hashlib.sha256(stored.data).hexdigest()
        return LogCommit(commit.id, *address, stored.position, stored.time, digest, commit.follows, entries)

    async def _entry(self, wire: WireEvent, address: Address) -> Entry:
        key = await self.keys.find(wire.key) if wire.key else None
        if wire.key and key is None and not await self._was_erased(wire, address):
            raise Unreadable(f"key {wire.key} of a {wire.name} event is missing, and no erasure explains it")
        event = decode_event(wire, address.cortex, key)
        if not event.belongs_on(address.topic):
            raise NoCommit(f"{wire.name} does not belong on this subject")
        return Entry(event, wire.key)

    async def read_trust(self, position: int) -> None:
        """Learn each certificate up to a position that the log has reached."""
        async with self._reading_trust:
            if position > self._trust_known_to:
                async for stored in self._broker.scan(
                    LOG, subject_of(INSTALLATION, TRUST), self._trust_read_to
                ):
                    for event in await self._events(stored):
                        if isinstance(event, KeyCertified):
                            self._certificates[event.key].append((stored.position, event))
                    self._trust_read_to = stored.position
                self._trust_known_to = position

    async def certificate(self, key: str, position: int) -> KeyCertified | None:
        """The last certificate for the key before a position."""
        if position > self._trust_known_to:
            await self.read_trust(await self._broker.end_of(LOG))
        earlier = [each for since, each in self._certificates.get(key, ()) if since < position]
        return earlier[-1] if earlier else None

    async def _was_erased(self, wire: WireEvent, address: Address) -> bool:
        """Looks ahead in the log, since an erasure always comes after what it erases."""
        cortex, signs = address.cortex, [wire.key, *wire.data.get("sources", ())]
        erased = self._erased[cortex]
        if address.topic != ERASURES and erased.isdisjoint(signs):
            subject = subject_of(cortex, ERASURES)
            async for stored in self._broker.scan(LOG, subject, self._erasures_read_to[cortex]):
                for event in await self._events(stored):
                    if isinstance(event, SignalErased):
                        erased.add(event.id)
                    elif isinstance(event, ContentErased):
                        erased.update(event.keys)
                self._erasures_read_to[cortex] = stored.position
        return not erased.isdisjoint(signs)

    async def _events(self, stored: Stored) -> list[Event]:
        try:
            return [entry.event for entry in (await self.open(stored)).entries]
        except NoCommit:
            return []
