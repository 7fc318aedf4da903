"""What is due, as an iCalendar feed of all-day events."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from aura.api import Occurrence
from aura.domain.knowledge.claim_text import value_text


def _summary(each: Occurrence) -> str:
    amounts = " vs ".join(map(value_text, each.amounts))
    marks = [amounts, *([each.outcome or each.status] * (each.status != "upcoming"))]
    return " · ".join(filter(None, [each.text or "(erased)", *marks]))


def calendar(cortex: str, due: Sequence[Occurrence], zone: ZoneInfo, now: datetime) -> bytes:
    from icalendar import Calendar, Event  # slow to load, and seldom needed

    feed = Calendar(version="2.0", prodid="-//AURA Cortex//Due//EN")
    feed.add("x-wr-calname", f"AURA: {cortex}")
    for each in due:
        assert each.due
        day, details, event = each.due.astimezone(zone).date(), each.details or {}, Event()
        # A deadline that is counted from a belief keeps its id when it moves.
        moves = "due_from" in details.get("schedule", {})
        notes = [
            "debtor" in details and f"{details['debtor']} owes {details['creditor']}",
            each.paid and f"paid: {value_text(each.paid)}",
            *(flag.replace("_", " ") for flag in each.flags),
        ]
        event.add("uid", f"{each.obligation if moves else each.id}.{cortex}.aura")
        event.add("dtstamp", now)
        event.add("dtstart", day)
        event.add("dtend", day + timedelta(days=1))
        event.add("summary", _summary(each))
        event.add("description", "\n".join(str(note) for note in notes if note))
        event.add("transp", "TRANSPARENT")
        feed.add_component(event)
    return bytes(feed.to_ical())
