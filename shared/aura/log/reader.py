"""Opens stored messages: signature, certificate, keys, then validated events."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from aura.domain.events import Event
from aura.domain.events.base import ERASURES, TRUST, UNGUARDED_TOPICS
from aura.domain.events.reality import ContentErased, SignalErased
from aura.domain.names import INSTALLATION
from aura.domain.stays import Stay
from aura.log.broker import Broker, Stored
from aura.log.envelope import (
    WIRE_EVENTS,
    NoCommit,
    SignedCommit,
    Unreadable,
    WireCommit,
    WireEvent,
    copied,
    decode_event,
    parse_commit,
    unframed,
)
from aura.log.keys import ContentKeys
from aura.log.layout import LOG, Address, address_of, subject_of
from aura.log.objects import get_object
from aura.log.signing import signed_by
from aura.log.trust import Trust


class TooLate(NoCommit):
    """Written while its cortex was closed for a move. Its writer was told so, and it has no effect."""


class Entry(NamedTuple):
    event: Event
    key: str | None


class Genuine(NamedTuple):
    """A commit whose signature and rights hold, with its content still encrypted."""

    address: Address
    stay: Stay
    original: Stored  # with its position and time in the cortex's history
    commit: WireCommit
    events: list[WireEvent]


@dataclass(frozen=True, slots=True)
class LogCommit:
    id: str
    cortex: str
    topic: str
    position: int
    time: datetime
    digest: str
    follows: int | None
    entries: list[Entry]  # once its stay has ended, only those that never had content
    stay: Stay

    def continues(self, last_on_topic: int) -> bool:
        """The guard header is the publisher's to omit, so the signed `follows` is what counts."""
        return self.topic in UNGUARDED_TOPICS or self.follows == last_on_topic


def _signed(stored: Stored) -> SignedCommit:
    frame = unframed(stored.data)
    if not signed_by(frame.signer, frame.signature, stored.subject, frame.commit):
        raise NoCommit("its signature does not match its bytes and subject")
    return frame


class Reader:
    def __init__(self, broker: Broker, keys: ContentKeys, root_key: str) -> None:
        self._broker = broker
        self.keys = keys
        self.root_key = root_key
        self.trust = Trust(broker, keys, self._events)
        self._erased: dict[str, set[str]] = defaultdict(set)  # signals' ids, and keys
        self._erasures_read_to: dict[str, int] = defaultdict(int)

    async def head(self, cortex: str) -> int:
        if not (stored := await self._broker.last(LOG, subject_of(cortex))):
            return 0
        if cortex != INSTALLATION:
            self.trust.passed(stored.position)
        await self.trust.read(stored.position)
        return self.trust.stays.now(cortex).position_at(stored.position)

    async def open(self, stored: Stored) -> LogCommit:
        """Raises NoCommit for a message to quarantine, and Unreadable for one that must stop the fold."""
        genuine = await self.check(stored)
        address, stay, (position, _, time, data), commit, wires = genuine
        if not stay.takes(stored.position) and not stay.is_copy(stored.position):
            raise TooLate("its cortex was closed for a move")
        entries = []
        for wire in wires:
            key = (self.keys.at_hand(wire.key) or await self._key(wire, genuine)) if wire.key else None
            if not (wire.key and stay.ended):
                event = decode_event(wire, address.cortex, key)
                if not event.belongs_on(address.topic):
                    raise NoCommit(f"{wire.name} does not belong on this subject")
                entries.append(Entry(event, wire.key))
        digest = hashlib.sha256(data).hexdigest()
        return LogCommit(commit.id, *address, position, time, digest, commit.follows, entries, stay)

    async def check(self, stored: Stored) -> Genuine:
        address = address_of(stored.subject)
        if address is None:
            raise NoCommit("its subject is not one of the log's")
        frame, sequence = _signed(stored), stored.position
        if address.topic != TRUST:
            self.trust.passed(sequence)
            await self.trust.read_ahead(sequence)
        stay, holder = self.trust.stays.at(address.cortex, sequence), ""
        allowed: Collection[str] | None = None
        if frame.signer != self.root_key:
            if address.topic == TRUST or not (certificate := self.trust.certificate(frame.signer, sequence)):
                raise NoCommit("the root key has not certified the key that signed it")
            holder, allowed = certificate.service, certificate.events
        if original := copied(frame.commit, stored.subject):
            if allowed is not None or not (stay.copying and stay.is_copy(sequence)):
                raise NoCommit("it is a moved commit, outside a move")
            frame, holder = _signed(original), "another installation"
            if frame.signer not in stay.copying.roots:
                allowed = stay.copying.signers.get(frame.signer, ())
        elif stay.is_copy(sequence):
            raise TooLate("its cortex was closed for a move")
        commit = parse_commit(frame.commit)
        wires = commit.events
        if commit.object:
            wires = WIRE_EVENTS.validate_json(await get_object(self._broker, commit.object))
        if allowed is not None and (barred := {wire.name for wire in wires}.difference(allowed)):
            raise NoCommit(f"the key of {holder} may not write {', '.join(sorted(barred))}")
        original = original or stored._replace(position=sequence + stay.shift)
        return Genuine(address, stay, original, commit, wires)

    async def _key(self, wire: WireEvent, of: Genuine) -> bytes | None:
        assert wire.key
        if of.stay.ended:
            return None
        # While a cortex arrives, the erasure that explains a missing key may not have been copied yet.
        if (key := await self.keys.find(wire.key)) or of.stay.is_arriving:
            return key
        if await self._was_erased(wire, of.address):
            return None
        if of.address.topic != TRUST:
            await self.trust.read_all()
        if not of.stay.ended:
            raise Unreadable(f"key {wire.key} of a {wire.name} event is missing, and no erasure explains it")
        return None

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
