"""The contracts that have a rent on a day or at any time after it, with their terms."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any, NamedTuple

from aura.api import Claim
from aura.domain.mind.obligations import LANDLORD, PAYMENT_DAY, RENT, START_DATE, TENANT, BeliefName
from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.store.cells import Cell
from aura.store.knowledge import Knowledge
from aura.store.queries.claims import claims_by_id
from aura.store.register.answers import ROWS_AT_ONCE
from aura.store.register.snapshot import snapshot

_RENTED = """SELECT entity FROM cells WHERE predicate = ANY(%(predicates)s) AND NOT negated
             AND valid_to > %(since)s GROUP BY entity ORDER BY min(name), entity"""


class Rented(NamedTuple):
    contract: BeliefName
    said: dict[str, Any]  # its held terms
    claims: list[str]  # one for each of them
    first: date  # the day that was asked about, or the first of the month in which a later contract starts


async def rented(known: Knowledge, first: date) -> AsyncIterator[Rented]:
    names = {known.namer.predicate(each): each for each in (RENT, PAYMENT_DAY, TENANT, LANDLORD, START_DATE)}
    since = datetime.combine(first, time.min, known.zone)
    async with snapshot(known, [known.namer.predicate(RENT)]) as found:
        entities = await found.known.db.column(found.sql(_RENTED), found.bind(since=since))
    for offset in range(0, len(entities), ROWS_AT_ONCE):
        some = entities[offset : offset + ROWS_AT_ONCE]
        cells = defaultdict[str, dict[str, list[Cell]]](dict)
        async with snapshot(known, names, some) as found:
            rows = [each for each in await found.rows(some, now=False) if not each.negated]
            claims = await claims_by_id(found.known, [each.claims[0] for each in rows])
        for cell in rows:
            cells[cell.entity].setdefault(names[cell.predicate], []).append(cell)
        for entity in some:
            if RENT in cells[entity]:  # it may have been erased meanwhile
                yield _terms(known, cells[entity], claims, first)


def _terms(
    known: Knowledge, cells: Mapping[str, Sequence[Cell]], claims: Mapping[str, Claim], first: date
) -> Rented:
    """As they are today, or else when the nearest rent holds."""
    rents = cells[RENT]
    rent = next((each for each in rents if each.valid_to > known.valid_at), rents[-1])
    at = known.valid_at if rent.valid_from <= known.valid_at < rent.valid_to else rent.valid_from
    held = {
        name: claims[cell.claims[0]]
        for name, own in cells.items()
        for cell in own
        if cell.valid_from <= at < cell.valid_to and (name == RENT or not cell.disputed)
    }
    # A rent that came with no date may well have been owed before it was heard of.
    earliest = claims[rents[0].claims[0]]
    start = first if earliest.valid_from_inferred else rents[0].valid_from.astimezone(known.zone).date()
    if START_DATE in held:
        with suppress(Invalid):
            start = parse_day(str(held[START_DATE].value)).first
    return Rented(
        BeliefName(subject=rent.name, predicate=RENT, entity=rent.entity),
        {name: each.value for name, each in held.items()},
        [each.id for each in held.values()],
        max(first, start.replace(day=1)),
    )
