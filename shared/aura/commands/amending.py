"""Brings a contract's claims into line with its addenda, in the commit that reads or joins one of them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from aura.commands.readings import revived
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.documents import DocumentRead
from aura.domain.events.reality import ClaimAsserted, ClaimSuperseded, ClaimWithdrawn
from aura.domain.knowledge.amendments import Doubt, Term, amended
from aura.domain.knowledge.links import link_keys
from aura.store.knowledge import Knowledge
from aura.store.queries import documents


class Consequences(NamedTuple):
    events: list[Event]
    doubts: list[Doubt]


async def of_tick(
    known: Knowledge, charter: CharterState, events: Sequence[Event], read: Collection[str], by: str
) -> Consequences:
    signals = {*read, *(each.signal for each in events if isinstance(each, ClaimAsserted) and each.signal)}
    frames = await documents.of_signals(known, signals) if signals and events else {}
    frames |= {each.id: each for each in events if isinstance(each, DocumentRead)}
    found, done = Consequences([], []), set[str]()
    for frame in frames.values():
        if frame.content and frame.about.id not in done:
            members = await known.would_join(frame.about, link_keys(frame.content.about, known.namer))
            done |= members
            more = await of_contract(known, charter, members, by, events)
            found.events.extend(more.events)
            found.doubts.extend(more.doubts)
    return found


async def of_contract(
    known: Knowledge, charter: CharterState, mentions: Collection[str], by: str, pending: Sequence[Event] = ()
) -> Consequences:
    """`pending` holds the events that go into the same commit."""
    frames = await documents.about(known, mentions)
    frames |= {
        each.id: each for each in pending if isinstance(each, DocumentRead) and each.about.id in mentions
    }
    stored = await documents.readings_of(known, frames)
    if not any(each.content and each.content.amends for each in frames.values()) and not any(
        each.revises for each in stored
    ):
        return Consequences([], [])
    gone = {each.id for each in pending if isinstance(each, ClaimWithdrawn)}
    terms = {
        each.id: Term.of(each)
        for each in pending
        if isinstance(each, ClaimAsserted)
        and each.signal in frames
        and each.subject.id in mentions
        and _affirms(each.mode, each.negated)
    }
    terms |= {
        each.id: each.term
        for each in stored
        if each.mention in mentions
        and _affirms(each.mode, each.negated)
        and not each.revises
        and each.id not in gone
    }
    result = amended(list(frames.values()), list(terms.values()), charter, known.namer)
    ids = {each: await revived(known, each) for each in result.claims}
    live = {each.id for each in stored}
    events: list[Event] = [
        claim.model_copy(update={"id": ids[claim.id]})
        for claim in result.claims.values()
        if ids[claim.id] not in live
    ]
    events += [
        ClaimWithdrawn(id=each.id, by=by)
        for each in stored
        if each.revises and each.id not in ids.values() and not each.settled
    ]
    pairs = {(ids.get(winner, winner), ids.get(loser, loser)) for winner, loser in result.decisions}
    pairs -= await documents.decided_against(known, (loser for _, loser in pairs))
    events += [ClaimSuperseded(id=loser, winner=winner) for winner, loser in sorted(pairs)]
    return Consequences(events, result.doubts)


def _affirms(mode: str, negated: bool) -> bool:
    return mode in ("stated", "inferred") and not negated
