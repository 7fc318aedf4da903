"""What search reads: passages, the keyword index, marks and weights."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, Literal, NamedTuple

from aura.domain.events.reality import ClaimContent, SignalReceived
from aura.domain.events.recall import HitMarked, WeightsApproved, WeightsRolledBack
from aura.language.spans import sentences
from aura.language.terms import is_latin, terms
from aura.store import postings
from aura.store.database import Database
from aura.store.fold.batch import Batch, Stamp
from aura.store.stored_json import StoredClaimContent

PASSAGE_CHARACTERS = 800
INDEXED_VALUE_CHARACTERS = 2000


class _IndexedPassage(NamedTuple):
    cortex: str
    number: int
    speaker: str
    text: str


class _IndexedClaim(NamedTuple):
    number: int
    content: StoredClaimContent


async def numbered(db: Database, what: Literal["passages", "claims"], rows: Sequence[dict[str, Any]]) -> None:
    """Give each row the next number of its cortex."""
    numbers = {}
    for cortex, more in Counter(row["cortex"] for row in rows).items():
        end = await db.value(
            f"""INSERT INTO shelves AS s (cortex, {what}) VALUES (%s, %s)
                ON CONFLICT (cortex) DO UPDATE SET {what} = s.{what} + excluded.{what} RETURNING {what}""",
            [cortex, more],
        )
        numbers[cortex] = count(end - more)
    for row in rows:
        row["number"] = next(numbers[row["cortex"]])


def _entries(cortex: str, number: int, speaker: str, text: str) -> tuple[postings.Entry, postings.Entry]:
    who = terms(speaker)
    return (cortex, "passage", number, who + terms(text)), (cortex, "speaker", number, who)


def claim_entry(cortex: str, number: int, claim: ClaimContent) -> postings.Entry:
    value = " ".join(map(str, claim.value.values())) if isinstance(claim.value, dict) else claim.value
    said = "" if value is None else str(value)[:INDEXED_VALUE_CHARACTERS]
    words = " ; ".join([claim.subject.name, *claim.subject.ids.values(), claim.predicate, said])
    return cortex, "claim", number, list(dict.fromkeys(terms(words)))


async def record_passages(db: Database, signals: Sequence[tuple[Stamp, SignalReceived]]) -> None:
    rows = [row for each in signals for row in _passage_rows(*each)]
    await numbered(db, "passages", rows)
    entries = [_entries(row["cortex"], row["number"], row["speaker"], row["text"]) for row in rows]
    await db.copy(
        "passages", ({**row, "size": len(own[0][3])} for row, own in zip(rows, entries, strict=True))
    )
    await postings.add(db, (entry for own in entries for entry in own))


def _passage_rows(stamp: Stamp, signal: SignalReceived) -> Iterator[dict[str, Any]]:
    if signal.echo or not (signal.content and (text := signal.content.text)):
        return
    starts = [0]
    if len(text) > PASSAGE_CHARACTERS:
        for sentence in sentences(text):
            if sentence.end - starts[-1] > PASSAGE_CHARACTERS and sentence.start > starts[-1]:
                starts.append(sentence.start)
    place = {
        "signal": signal.id,
        "cortex": stamp.cortex,
        "position": stamp.position,
        "run": signal.thread or signal.id,
        "said_at": min(signal.occurred_at, signal.received_at),
        "speaker": signal.content.speaker or "",
    }
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield {**place, "start": start, "latin": is_latin(text[start:end]), "text": text[start:end].rstrip()}


async def unindex_passages(db: Database, stamp: Stamp, signal: str) -> None:
    passages = await db.tuples(
        _IndexedPassage,
        "DELETE FROM passages WHERE signal = %s RETURNING cortex, number, speaker, text",
        [signal],
    )
    await _unindex(db, stamp, [entry for passage in passages for entry in _entries(*passage)])


async def unindex_claims(db: Database, stamp: Stamp, ids: list[str]) -> None:
    """Call it while they still have their content."""
    claims = await db.tuples(
        _IndexedClaim, "SELECT number, content FROM claims WHERE id = ANY(%s) AND content IS NOT NULL", [ids]
    )
    await _unindex(
        db,
        stamp,
        [claim_entry(stamp.cortex, number, ClaimContent.model_validate(each)) for number, each in claims],
    )


async def _unindex(db: Database, stamp: Stamp, entries: list[postings.Entry]) -> None:
    await postings.remove(db, entries)
    await db.run("UPDATE shelves SET erased = %s WHERE cortex = %s", [stamp.position, stamp.cortex])


async def hit_marked(batch: Batch, stamp: Stamp, event: HitMarked) -> None:
    await batch.db.insert(
        "marks",
        cortex=stamp.cortex,
        position=stamp.position,
        hit=event.id,
        useful=event.useful,
        query=event.content and event.content.query,
        sources=list(event.sources),
    )


async def weights_changed(batch: Batch, stamp: Stamp, event: WeightsApproved | WeightsRolledBack) -> None:
    weights = event.weights.model_dump_json() if event.weights else "{}"
    await batch.db.insert("weights", cortex=stamp.cortex, position=stamp.position, weights=weights)
    if isinstance(event, WeightsRolledBack):
        await batch.remark(stamp, "", event)
