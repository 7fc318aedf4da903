import asyncio
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import Response
from pydantic import Field

from aura import api
from aura.api import Page, Written
from aura.commands import obligations, payments, tokens
from aura.commands.standpoint import moment_of
from aura.domain.inputs import Identifier, Input, Moment, Name, at_field
from aura.domain.mind.items import ItemKind
from aura.domain.mind.obligations import Status
from aura.errors import TooLarge
from aura.language.dates import parse_deadline
from aura.reports.calendar_feed import calendar
from aura.store.queries import entities
from aura.store.queries.paging import Slice
from aura.store.queries.payments import untied
from aura.store.register.due import DueFilter, due
from aura.store.register.months import months
from aura_services.gateway.requests import CORTEX, Known, Operator, Part, Reader, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["obligations"])

MAX_CALENDAR_EVENTS = 50_000
CALENDAR_PAST = timedelta(days=366)


class Tracking(Input):
    start: Moment = Field(alias="from")
    day: int | None = Field(default=None, ge=1, le=31, description="For contracts with no payment day.")


class Tie(Input):
    subject: Name | None = Field(description="The contract, or null for none.")
    replace: bool = False


class Assignment(Input):
    occurrence: Identifier | None


async def _asked(
    known: Known,
    kind: ItemKind | None = None,
    since: str | None = None,
    until: Annotated[
        str | None, Query(description="Without it, what repeats is followed for a year.")
    ] = None,
    subject: str | None = None,
    unpaid: Annotated[bool, Query(description="Only what is overdue or upcoming.")] = False,
    status: Status | None = None,
) -> DueFilter:
    with at_field("until"):
        last = parse_deadline(until, known.zone) if until else None
    first = moment_of(since, known.zone, "since") if since else None
    return DueFilter(
        kind, first, last, [(await entities.require(known, subject)).id] if subject else None, unpaid, status
    )


Asked = Annotated[DueFilter, Depends(_asked)]


@router.get("/due")
async def list_due(known: Known, part: Part, asked: Asked) -> api.Due:
    """Open items with a deadline, and each occurrence of an obligation. `overdue` is as of `valid_at`."""
    return await due(known, asked, part)


@router.get("/due/months")
async def due_by_month(known: Known, part: Part, asked: Asked) -> Page[api.DueMonth]:
    """The occurrences of obligations, added up for each month."""
    return part.page((await months(known, asked))[part.offset :], known.position)


@router.get("/due.ics", response_class=Response)
async def due_as_calendar(
    known: Known,
    asked: Asked,
    key: Annotated[str | None, Query(description="From /due/feed, in place of a token.")] = None,
) -> Response:
    """Without `since`, from a year back."""
    found = await due(
        known,
        asked._replace(since=asked.since or known.valid_at - CALENDAR_PAST),
        Slice(0, MAX_CALENDAR_EVENTS),
    )
    if found.next:
        raise TooLarge(
            f"a calendar holds {MAX_CALENDAR_EVENTS:,} events; narrow it with `since`, `until` or `unpaid`"
        )
    feed = await asyncio.to_thread(calendar, known.cortex, found.items, known.zone, known.valid_at)
    return Response(feed, media_type="text/calendar")


@router.get("/due/feed")
async def feed(request: Request, caller: Reader) -> api.Feed:
    """A link for a calendar program. It opens nothing else, and ends with the caller's token."""
    await caller.core.charter(caller.cortex)
    key = tokens.feed_key(caller.core, caller.token, caller.cortex)
    return api.Feed(url=f"{request.url_for('due_as_calendar', cortex=caller.cortex)}?key={key}")


@router.post("/obligations/rents")
async def track_rents(caller: Operator, body: Tracking) -> api.Tracked:
    """Accept the proposed rents, and make a monthly obligation for each other contract that has a rent."""
    return await obligations.track_rents(caller.core, caller.cortex, body.start, body.day, caller.name)


@router.get("/payments/untied")
async def untied_payments(known: Known, part: Part) -> Page[api.UntiedPayment]:
    """A statement's rows whose purpose names no known contract, or several."""
    return await untied(known, part)


@router.post("/payments/{id}/tie")
async def tie(caller: Operator, id: str, body: Tie) -> Written:
    return await payments.tie(caller.core, caller.cortex, id, body.subject, body.replace, caller.name)


@router.post("/payments/{id}/assign")
async def assign(caller: Operator, id: str, body: Assignment) -> Written:
    """Have a payment settle this occurrence first, and not the oldest."""
    return await payments.assign(caller.core, caller.cortex, id, body.occurrence, caller.name)
