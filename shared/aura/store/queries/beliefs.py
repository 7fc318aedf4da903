"""Beliefs and timelines, with the claims behind them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from aura.api import Belief, Claim, Entity, Page, Side, Stretch
from aura.domain.knowledge import beliefs as rule
from aura.domain.knowledge.periods import ALWAYS, Period
from aura.domain.names import OWN_ORIGIN
from aura.errors import Conflict
from aura.language.text import normal
from aura.store import reality
from aura.store.knowledge import Knowledge
from aura.store.queries.claims import claims_by_id
from aura.store.queries.entities import find, named, require
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on
from aura.store.reality import Matter, mode_group


class _PredicateMode(NamedTuple):
    predicate: str
    mode: str


async def _matter(known: Knowledge, subject: str, predicate: str, mode: str) -> Matter | None:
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


def _sides(belief: rule.LastWords, claims: Mapping[str, Claim]) -> dict[str, Any]:
    def sides(negated: bool) -> list[Side]:
        found = (
            (value, [claims[word.id] for word in words if word.id in claims])
            for value, words in belief.values(negated).items()
        )
        return [
            Side(
                value=each[0].value,
                claims=each,
                sources=len({normal(c.origin) for c in each} - {OWN_ORIGIN}),
                entity=value if value.startswith("ent_") else None,
            )
            for value, each in found
            if each
        ]

    return {"status": belief.status, "values": sides(negated=False), "denied": sides(negated=True)}


async def belief(known: Knowledge, subject: str, predicate: str, mode: str = "stated") -> Belief:
    matter = await _matter(known, subject, predicate, mode)
    found = await believed(known, matter) if matter else rule.LastWords((), ())
    claims = await claims_by_id(known, (word.id for word in found.words))
    question = {"subject": subject, "predicate": predicate, "mode": mode}
    return Belief(**question, **_sides(found, claims), valid_at=known.valid_at, position=known.position)


async def sole_currency(known: Knowledge, subject: str, predicate: str) -> str | None:
    """That of the believed values, if they all have one."""
    with suppress(Conflict):
        values = [side.value for side in (await belief(known, subject, predicate)).values]
        if len(currencies := {each["currency"] for each in values if isinstance(each, dict)}) == 1:
            return str(currencies.pop())
    return None


async def entity(known: Knowledge, subject: str) -> Entity:
    found = await require(known, subject)
    name, beliefs = named(found), []
    for matter in await matters_of(known, found):
        held = await believed(known, matter)
        if claims := await claims_by_id(known, (word.id for word in held.words)):
            question = {
                "subject": name.name,
                "predicate": next(iter(claims.values())).predicate,
                "mode": matter.mode,
            }
            beliefs.append(
                Belief(**question, **_sides(held, claims), valid_at=known.valid_at, position=known.position)
            )
    merges = await remarks_on(known, {merge for mention in found.mentions for merge in mention.merges})
    return Entity(**dict(name), beliefs=beliefs, merges=merges)


async def timeline(
    known: Knowledge, subject: str, predicate: str, mode: str, part: Slice, moment: datetime | None = None
) -> Page[Stretch]:
    matter = await _matter(known, subject, predicate, mode)
    return await timeline_of(known, matter, part, moment) if matter else Page(items=[])


async def timeline_of(
    known: Knowledge, matter: Matter, part: Slice, moment: datetime | None = None
) -> Page[Stretch]:
    history = (await known.ledger(matter, ALWAYS)).history
    asked = [each for each in rule.by_value(history.timeline()) if moment is None or each[0].holds(moment)]
    stretches = asked[part.offset : part.offset + part.limit + 1]
    return part.page(await _stretches(known, stretches), known.position)


async def _stretches(known: Knowledge, stretches: Sequence[tuple[Period, rule.LastWords]]) -> list[Stretch]:
    claims = await claims_by_id(known, {word.id for _, held in stretches for word in held.words})
    return [
        Stretch.model_validate({"start": period.start, "end": period.until, **_sides(held, claims)})
        for period, held in stretches
    ]
