"""What is due: items with a deadline, and each occurrence of an obligation with a schedule."""

from collections.abc import Collection
from datetime import date, datetime, timedelta
from typing import NamedTuple

from aura import api
from aura.domain.mind.obligations import Amount
from aura.errors import NotFound
from aura.language.dates import parse_deadline
from aura.language.numbers import decimal_text
from aura.store.knowledge import Knowledge
from aura.store.queries import items
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on
from aura.store.register.obligations import Owed, owed

USUAL_HORIZON = timedelta(days=366)
UNPAID = ("overdue", "upcoming")


class DueFilter(NamedTuple):
    kind: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    entities: Collection[str] | None = None  # of contracts
    unpaid: bool = False
    status: str | None = None


def money(amount: Amount | None) -> object:
    if amount is None:
        return None
    number = decimal_text(amount.number)
    return {"amount": number, "currency": amount.currency} if amount.currency else number


def _local(known: Knowledge, moment: datetime) -> date:
    return moment.astimezone(known.zone).date()


async def _occurrence(known: Knowledge, item: api.Item, found: Owed) -> api.Occurrence:
    own, contract = found
    status = own.status(_local(known, known.valid_at))
    outcome = own.outcome or ("fulfilled" if status == "paid" else None)
    particular = {
        "id": own.id,
        "due": parse_deadline(own.day.isoformat(), known.zone),
        "overdue": status == "overdue",
        "state": "closed" if outcome else "open",
        "outcome": outcome,
        "premises": list(dict.fromkeys([*item.premises, *own.claims])),
        "flags": [*item.flags, *own.flags],
        "steps": await remarks_on(known, [own.id]) if own.outcome else [],
    }
    return api.Occurrence(
        **dict(item) | particular,
        obligation=item.id,
        subject=contract and contract.name,
        entity=contract and contract.id,
        status=status,
        amount=money(own.amount),
        amounts=list(map(money, own.amounts)),
        paid=money(own.paid),
        outstanding=None if own.outcome else money(own.outstanding),
        payments=own.payments,
    )


async def item(known: Knowledge, id: str) -> api.Item:
    """An item, or one occurrence of an obligation."""
    own, at, day = id.partition("@")
    found = await items.item(known, own)
    if not at:
        return found
    try:
        last = date.fromisoformat(day)
    except ValueError:
        last = date.min
    for each in await owed(known, last, own):
        if each.occurrence.id == id:
            return await _occurrence(known, found, each)
    raise NotFound(f"the obligation {own} does not fall due on {day[:20]!a}; `aura due` lists its days")


async def owed_as_asked(known: Knowledge, asked: DueFilter) -> list[Owed]:
    if asked.kind not in (None, "obligation"):
        return []
    today, until = _local(known, known.valid_at), asked.until or known.valid_at + USUAL_HORIZON
    first = _local(known, asked.since) if asked.since else date.min
    return [
        each
        for each in await owed(known, _local(known, until))
        if each.occurrence.day >= first
        and (asked.entities is None or (each.contract and each.contract.id in asked.entities))
        and asked.status in (None, each.occurrence.status(today))
        and (not asked.unpaid or each.occurrence.status(today) in UNPAID)
    ]


async def due(known: Knowledge, asked: DueFilter, part: Slice) -> api.Due:
    """The earliest first."""
    until = asked.until or known.valid_at + USUAL_HORIZON
    plain = (
        {}
        if asked.entities is not None
        else await items.deadlines(known, asked.kind, asked.since, asked.until)
    )
    if asked.status:
        plain = {
            id: at
            for id, at in plain.items()
            if asked.status == ("overdue" if at < known.valid_at else "upcoming")
        }
    listed: list[tuple[date, float, str, Owed | None]] = [
        (_local(known, moment), moment.timestamp(), id, None) for id, moment in plain.items()
    ]
    for each in await owed_as_asked(known, asked):
        own, contract = each
        listed.append((own.day, float("inf"), f"{contract and contract.name} {own.item}", each))
    listed.sort(key=lambda each: each[:3])
    page = part.page(listed[part.offset : part.offset + part.limit + 1], known.position)
    ids = [found.occurrence.item if found else id for _, _, id, found in page.items]
    own_items: dict[str, api.Item] = {}
    for start in range(0, len(ids), items.MOST_IN_STATE.limit):
        own_items |= await items.items_by_id(
            known, set(ids[start : start + items.MOST_IN_STATE.limit]) - set(own_items)
        )
    shown = [
        await _occurrence(known, own_items[id], found) if found else _once(own_items[id])
        for id, (_, _, _, found) in zip(ids, page.items, strict=True)
    ]
    return api.Due(items=shown, next=page.next, total=len(listed), until=until)


def _once(item: api.Item) -> api.Occurrence:
    return api.Occurrence(**dict(item), status="overdue" if item.overdue else "upcoming")
