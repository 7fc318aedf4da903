"""Texts with the facts read from them, and what people have made of each fact."""

import re
from typing import NamedTuple

from aura.api import Claim, Counted, DocumentSummary, Fact, Review
from aura.domain.events.reality import ClaimConfirmed, ClaimRetracted
from aura.language.spelling import folded
from aura.store.knowledge import Knowledge
from aura.store.queries import documents, signals
from aura.store.queries.claim_ids import correction_of
from aura.store.queries.claims import claims_by_id
from aura.store.queries.paging import Slice
from aura.store.queries.refusals import OPEN
from aura.store.queries.remarks import remarks_by_subject
from aura.store.reality import RETRACTED

MAX_CORRECTIONS_FOLLOWED = 100
OPENING_CHARACTERS = 160

_WORD = re.compile(r"[^\W_]+(?:[./-][^\W_]+)*")  # 41/26 is one; "№" and quotation marks are none

# A reading that a later one has replaced was never a person's to check.
_SHOWN = """c.position + 0 <= %(position)s AND c.content IS NOT NULL
    AND NOT (c.withdrawn IS TRUE AND c.retracted <= %(position)s)"""
_CORRECTED = """EXISTS (SELECT FROM decisions d JOIN claims w ON w.id = d.winner
    WHERE d.loser = c.id AND d.made_by = 'correction' AND d.position <= %(position)s
    AND coalesce(w.retracted > %(position)s, true))"""
_UNCHECKED = f"""c.provisional AND c.position + 0 <= %(position)s AND c.content IS NOT NULL
    AND coalesce(c.confirmed > %(position)s, true) AND NOT {RETRACTED} AND NOT {_CORRECTED}"""
_TO_CHECK = f"""
SELECT c.signal FROM claims c WHERE c.cortex = %(cortex)s AND c.signal IS NOT NULL AND {_UNCHECKED}
UNION SELECT r.signal FROM refusals r WHERE r.cortex = %(cortex)s AND {OPEN}"""
_FOR_THE_MODEL = """
SELECT about FROM inbox WHERE cortex = %(cortex)s AND kind = 'signal' AND state <> 'undone'
UNION SELECT signal FROM claims WHERE cortex = %(cortex)s AND provisional"""
_OF_THE_FILE = (
    "SELECT id FROM signals WHERE file = %(file)s UNION SELECT signal FROM repeats WHERE file = %(file)s"
)
_TITLE = """(SELECT frame #>> '{subject,name}' FROM documents WHERE signal = s.id AND position <= %(position)s
             ORDER BY position DESC LIMIT 1)"""
_SUMMARIES = f"""
SELECT s.name AS id, {_TITLE} AS title, left(s.text, {OPENING_CHARACTERS}) AS opening, s.location AS place,
       s.speaker, coalesce((SELECT stated_at FROM documents WHERE signal = s.id AND position <= %(position)s
                            ORDER BY position DESC LIMIT 1), s.occurred_at) AS stated_at,
       coalesce(i.status, 'stored') AS status,
       (SELECT count(*) FROM claims c WHERE c.signal = s.id AND {_SHOWN}) AS facts,
       (SELECT count(*) FROM claims c WHERE c.signal = s.id AND {_UNCHECKED}) AS unconfirmed,
       (SELECT count(*) FROM refusals r WHERE r.signal = s.id AND {OPEN}) AS refused
FROM unnest(%(ids)s::text[]) WITH ORDINALITY asked(id, number) JOIN signals s USING (id)
LEFT JOIN LATERAL ({signals.READING_STATE}) i ON true ORDER BY number
"""


class DocumentFilter(NamedTuple):
    unchecked: bool = False
    file: str | None = None
    name: str = ""


async def count_unchecked(known: Knowledge) -> int:
    return int(await known.db.value(f"SELECT count(*) FROM ({_TO_CHECK}) each", known.bind()))


async def summaries(known: Knowledge, asked: DocumentFilter, part: Slice) -> Counted[DocumentSummary]:
    """The oldest first. Without a file, only the texts that are meant to be read."""
    among = [_TO_CHECK] * asked.unchecked + [_OF_THE_FILE] * bool(asked.file) or [_FOR_THE_MODEL]
    fitting = f"""FROM signals s WHERE s.cortex = %(cortex)s AND s.position <= %(position)s AND s.text <> ''
        AND {" AND ".join(f"s.id IN ({each})" for each in among)}
        AND (cardinality(%(words)s::text[]) = 0 OR translate(lower(concat_ws(
            ' ', s.location ->> 'name', s.location ->> 'part', {_TITLE}, s.speaker)),
            'ё', 'е') LIKE ALL (%(words)s::text[]))"""
    words = [f"%{each}%" for each in _WORD.findall(folded(asked.name))]
    bound = known.bind(file=asked.file, words=words, **part.bind())
    ids = await known.db.column(
        f"SELECT s.id {fitting} ORDER BY s.position, s.received_at, s.id OFFSET %(offset)s LIMIT %(limit)s",
        bound,
    )
    found = await known.db.all(DocumentSummary, _SUMMARIES, known.bind(ids=ids))
    return part.counted(found, known.position, await known.db.value(f"SELECT count(*) {fitting}", bound))


async def _last_correction(known: Knowledge, claim: str) -> Claim | None:
    """A correction of dates retracts the one before it, so the chain is followed through those too."""
    standing = None
    for _ in range(MAX_CORRECTIONS_FOLLOWED):
        following = await correction_of(known, [claim])
        standing = following or standing
        claim = following or await known.db.value(
            """SELECT winner FROM decisions WHERE loser = %s AND made_by = 'correction' AND position <= %s
               ORDER BY position DESC LIMIT 1""",
            [claim, known.position],
        )
        if not claim:
            break
    return (await claims_by_id(known, [standing])).get(standing) if standing else None


async def review(known: Knowledge, name: str, part: Slice) -> Review:
    signal, id = await signals.signal(known, name), await signals.require_signal(known, name)
    own, bound = f"FROM claims c WHERE c.signal = %(id)s AND {_SHOWN}", known.bind(id=id, **part.bind())
    ids = await known.db.column(
        f"SELECT id {own} ORDER BY span_start, position, ordinal OFFSET %(offset)s LIMIT %(limit)s", bound
    )
    page = part.page(ids, known.position)
    remarks, facts = await remarks_by_subject(known, page.items), []
    for claim in (await claims_by_id(known, page.items)).values():
        fact = Fact(claim=claim, state="stated", correction=await _last_correction(known, claim.id))
        if fact.correction:
            fact.state = "corrected"
        elif claim.retracted:
            fact.state = "dropped"
        elif claim.confirmed_by:
            fact.state = "confirmed"
        elif "unconfirmed" in claim.flags:
            fact.state = "unconfirmed"
        wanted = ClaimRetracted.name if claim.retracted else ClaimConfirmed.name
        fact.decision = next((each for each in reversed(remarks[claim.id]) if each.event == wanted), None)
        facts.append(fact)
    read = (await documents.of_signals(known, [id])).get(id)
    return Review(
        signal=signal,
        subject=read.content.about.name if read and read.content else None,
        facts=facts,
        next=page.next,
        total=await known.db.value(f"SELECT count(*) {own}", bound),
    )


async def open_refusals(known: Knowledge, signal: str, predicate: str) -> list[str]:
    sql = f"SELECT id FROM refusals r WHERE signal = %(signal)s AND predicate = %(predicate)s AND {OPEN}"
    return await known.db.column(sql, known.bind(signal=signal, predicate=predicate))
