"""Beliefs, with the claims behind them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from aura.api import Belief, Claim, Entity, Page, Side
from aura.domain.knowledge import beliefs as rule
from aura.domain.knowledge.claim_status import shared_doubts
from aura.domain.knowledge.periods import Period
from aura.domain.knowledge.timelines import Held
from aura.domain.names import OWN_ORIGIN
from aura.errors import Conflict
from aura.language.text import normal
from aura.store import reality
from aura.store.knowledge import Knowledge
from aura.store.queries import held_values
from aura.store.queries.claim_starts import fill_starts
from aura.store.queries.claims import claims_by_id
from aura.store.queries.entities import find, named, require
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on
from aura.store.reality import Matter, mode_group


class _PredicateMode(NamedTuple):
    predicate: str
    mode: str


async def matter_named(known: Knowledge, subject: str, predicate: str, mode: str) -> Matter | None:
    entity = await find(known, subject)
    return Matter(entity.members, known.namer.predicate(predicate), mode_group(mode)) if entity else None


async def matters_of(known: Knowledge, entity: reality.MentionGroup) -> list[Matter]:
    rows = await known.db.tuples(
        _PredicateMode,
        "SELECT predicate, mode FROM slots WHERE mention = ANY(%s) AND position <= %s AND mode <> 'echo'"
        " GROUP BY 1, 2 ORDER BY min(position), 1, 2",
        [list(entity.members), known.position],
    )
    return [Matter(entity.members, row.predicate, row.mode) for row in rows]


async def believed(known: Knowledge, matter: Matter) -> rule.LastWords:
    return (await known.ledger(matter, Period.at(known.valid_at))).history.at(known.valid_at)


def sides(held: Sequence[Held], claims: Mapping[str, Claim]) -> dict[str, Any]:
    """The fields of a belief or a stretch. Values are in the order in which they were first stated."""
    found = [(row, own) for row in held if (own := [claims[id] for id in row.claims if id in claims])]
    found.sort(key=lambda each: (each[1][0].stated_at, each[1][0].id))
    listed: dict[bool, list[Side]] = {False: [], True: []}
    for row, own in found:
        listed[row.negated].append(
            Side(
                value=own[0].value,
                claims=own,
                sources=len({normal(c.origin) for c in own} - {OWN_ORIGIN}),
                entity=row.key if row.key.startswith("ent_") else None,
                flags=shared_doubts(own),
            )
        )
    status = "disputed" if any(row.disputed for row in held) else "held" if held else "unknown"
    return {"status": status, "values": listed[False], "denied": listed[True]}


async def claims_of(known: Knowledge, held: Iterable[Held]) -> dict[str, Claim]:
    return await claims_by_id(known, dict.fromkeys(claim for row in held for claim in row.claims))


async def _values(known: Knowledge, matters: Sequence[Matter], part: Slice | None) -> Page[Any]:
    """Each with its matter. With no `part`, all of them."""
    rows: list[tuple[Matter, Held]] = []
    end = part and part.offset + part.limit + 1
    for matter in matters:
        if len(rows) != end:
            most = end and end - len(rows)
            rows += [(matter, row) for row in await held_values.at_valid_time(known, matter, most)]
    return part.page(rows[part.offset :], known.position) if part else Page(items=rows)


async def belief(
    known: Knowledge, subject: str, predicate: str, mode: str = "stated", part: Slice | None = None
) -> Belief:
    matter = await matter_named(known, subject, predicate, mode)
    page = await _values(known, [matter] if matter else [], part)
    held = [row for _, row in page.items]
    claims, name = await claims_of(known, held), None
    if matter:
        await fill_starts(known, matter, held, claims)
        name = (await known.entity(matter.mentions[0])).name
    return Belief(
        subject=subject,
        subject_name=name,
        predicate=predicate,
        mode=mode,
        **sides(held, claims),
        valid_at=known.valid_at,
        position=known.position,
        next=page.next,
    )


async def sole_currency(known: Knowledge, subject: str, predicate: str) -> str | None:
    """That of the believed values, if they all have one."""
    with suppress(Conflict):
        values = [side.value for side in (await belief(known, subject, predicate)).values]
        if len(currencies := {each["currency"] for each in values if isinstance(each, dict)}) == 1:
            return str(currencies.pop())
    return None


async def entity(known: Knowledge, subject: str, part: Slice | None = None) -> Entity:
    found = await require(known, subject)
    page, name, beliefs = await _values(known, await matters_of(known, found), part), named(found), []
    claims = await claims_of(known, (row for _, row in page.items))
    for matter, own in groupby(page.items, key=itemgetter(0)):
        held = [row for _, row in own]
        await fill_starts(known, matter, held, claims)
        fields = sides(held, claims)
        if said := [side.claims[0] for side in (*fields["values"], *fields["denied"])]:
            predicate = min(said, key=lambda claim: (claim.stated_at, claim.id)).predicate
            beliefs.append(
                Belief(
                    subject=name.name,
                    subject_name=name.name,
                    predicate=predicate,
                    mode=matter.mode,
                    **fields,
                    valid_at=known.valid_at,
                    position=known.position,
                )
            )
    merges = await remarks_on(known, {merge for mention in found.mentions for merge in mention.merges})
    return Entity(**dict(name), beliefs=beliefs, merges=merges, next=page.next)
