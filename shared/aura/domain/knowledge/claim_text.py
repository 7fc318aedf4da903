"""Claims as one line of text, for a model's view and for people."""

from collections.abc import Mapping
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from aura.api import Claim, Place

_WITHIN = ("sheet", "page", "row", "message", "line")
_FORMATS = {"year": "%Y", "month": "%Y-%m"}


def value_text(value: Any) -> str:
    if isinstance(value, dict):
        return f"{value['amount']} {value['currency']}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def moment_text(moment: datetime, zone: ZoneInfo, precision: str = "day") -> str:
    local = moment.astimezone(zone)
    if precision in _FORMATS:
        return local.strftime(_FORMATS[precision])
    return local.date().isoformat() if local.time() == time() else f"{local:%Y-%m-%d %H:%M}"


def period_text(claim: Claim, zone: ZoneInfo) -> str:
    start = f"from {moment_text(claim.valid_from, zone, claim.valid_from_precision)}"
    return (
        f"{start} until {moment_text(claim.valid_to, zone, claim.valid_to_precision)}"
        if claim.valid_to
        else start
    )


def place_text(place: Place, words: Mapping[str, str] | None = None) -> str:
    """`words` translates 'sheet', 'page', 'row', 'line' and 'message'."""
    given = place.model_dump(exclude_none=True)
    within = (f"{(words or {}).get(key, key)} {given[key]}" for key in _WITHIN if key in given)
    return ", ".join(
        [f"{place.name} › {place.part}" if place.part else place.name, *within, *["OCR"] * place.ocr]
    )


def clause_text(clause: str) -> str:
    """A clause's number, or the heading that stands in for one."""
    return f"clause {clause}" if clause[:1].isdigit() else clause


def claim_line(claim: Claim, zone: ZoneInfo) -> str:
    value = f"{'not ' if claim.negated else ''}{value_text(claim.value)}"
    mode = "" if claim.mode == "stated" else f" ({claim.mode})"
    return f"{claim.subject}, {claim.predicate}: {value}{mode}, {period_text(claim, zone)}"
