"""Turns a signal as sent into the events that record it."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from aura.domain.charter import CharterState
from aura.domain.events.reality import (
    ClaimAsserted,
    ClaimContent,
    Location,
    Precision,
    SignalContent,
    SignalReceived,
    Spelling,
)
from aura.domain.inputs import at_field, validated
from aura.domain.knowledge.entities import mention_of
from aura.domain.knowledge.links import link_keys
from aura.domain.knowledge.values import YEARS, Value, ValueType, parse_value
from aura.domain.names import Namer
from aura.domain.signals import SUBJECT, ClaimInput, SignalInput
from aura.errors import Invalid
from aura.language.dates import parse_moment
from aura.language.text import canonical

_LONGEST_TYPED_TEXT = 80


@dataclass(frozen=True, slots=True)
class ClaimSource:
    """What a claim takes from the signal, or the claims, that it rests on."""

    signal: str | None
    origin: str
    occurred_at: datetime
    received_at: datetime


class Arrival(NamedTuple):
    """A signal as it reached the cortex."""

    signal: SignalInput
    name: str
    by: str
    received_at: datetime
    location: Location | None = None
    trace: str | None = None
    is_new: bool = False  # its name was made up just now, so no other signal has it


def body_digest(signal: SignalInput, namer: Namer) -> str:
    return namer.hash("body", canonical(signal.model_dump(exclude_defaults=True, exclude={"id"})))


def claim_ids(signal: SignalInput, signal_id: str, namer: Namer) -> list[str]:
    return [namer.id("clm", signal_id, str(index)) for index in range(len(signal.claims))]


def recorded(
    arrival: Arrival, digest: str, charter: CharterState, namer: Namer
) -> tuple[SignalReceived, list[ClaimAsserted]]:
    signal, name, by, received_at, location, trace, _ = arrival
    signal_id = namer.signal(name)
    occurred_at = _moment(signal.occurred_at, "occurred_at", charter)[0] or received_at
    origin = signal.origin or f"signal:{name}"
    source = ClaimSource(signal_id, origin, occurred_at, received_at)
    claims = []
    for index, (claim, claim_id) in enumerate(
        zip(signal.claims, claim_ids(signal, signal_id, namer), strict=True)
    ):
        with at_field(f"claims[{index}]"):
            span = span_of(claim.quote, signal.text or "")
            claims.append(asserted(claim, claim_id, source, span, charter, namer))
    if signal.is_echo:
        claims = [claim.model_copy(update={"mode": "echo", "supersedes": ()}) for claim in claims]
    received = SignalReceived(
        id=signal_id,
        digest=digest,
        by=by,
        received_at=received_at,
        occurred_at=occurred_at,
        length=len(signal.text or ""),
        interpret=not (claims or signal.is_echo) if signal.interpret is None else signal.interpret,
        echo=signal.is_echo,
        kind=signal.kind,
        importance=signal.importance,
        thread=signal.thread and namer.id("thr", signal.thread),
        file=location and location.file,
        trace=trace,
        sources=(signal_id,),
        content=SignalContent(
            name=name,
            origin=origin,
            text=signal.text,
            thread=signal.thread,
            speaker=signal.speaker,
            metadata=signal.metadata,
            location=location,
        ),
    )
    return received, claims


def span_of(quote: str | None, text: str) -> tuple[int, int] | None:
    if not quote:
        return (0, len(text)) if text else None
    start = text.find(quote)
    if start < 0:
        with at_field("quote"):
            raise Invalid("does not occur in the signal's text")
    return start, start + len(quote)


def asserted(
    claim: ClaimInput,
    claim_id: str,
    source: ClaimSource,
    span: tuple[int, int] | None,
    charter: CharterState,
    namer: Namer,
) -> ClaimAsserted:
    valid_from, from_precision = _moment(claim.valid_from, "valid_from", charter)
    valid_to, to_precision = _moment(claim.valid_to, "valid_to", charter)
    if valid_to and valid_to <= (valid_from or source.occurred_at):
        with at_field("valid_to"):
            start = (
                "valid_from" if valid_from else "the signal's time, which stands in for a missing valid_from"
            )
            raise Invalid(f"must be after {start}")
    subject = Spelling(name=claim.subject.name, ids=claim.subject.ids)
    value_type = charter.type_of(claim.predicate) or _shape_of(claim.value)
    with at_field("value", f"cannot be read as {value_type}"):
        value, named = _typed(claim.value, value_type)
        entity = named and mention_of(named, namer)
    with at_field("subject", "has an id with no letter or digit"):
        mention = mention_of(subject, namer)
    return ClaimAsserted(
        id=claim_id,
        signal=source.signal,
        span=span,
        subject=mention,
        object=entity,
        link_keys={
            each.id: keys
            for each, spelling in ((mention, subject), (entity, named))
            if each and spelling and (keys := link_keys(spelling, namer))
        },
        predicate=namer.predicate(claim.predicate),
        origin=namer.origin(source.origin),
        readings={each.type: namer.hash("value", each.key) for each in _readings(claim.value, value)},
        stated_at=min(source.occurred_at, source.received_at),
        valid_from=valid_from or source.occurred_at,
        valid_to=valid_to,
        precision=(from_precision if valid_from else "instant", to_precision),
        undated=valid_from is None,
        negated=claim.negated,
        mode=claim.mode,
        supersedes=tuple(dict.fromkeys(claim.supersedes)),
        premises=tuple(dict.fromkeys(claim.premises)),
        sources=(source.signal,) if source.signal else (),
        content=ClaimContent(
            subject=subject,
            predicate=claim.predicate,
            origin=source.origin,
            said=claim.value,
            type=value.type,
            value=value.data,
            object=named,
        ),
    )


def reading_of(raw: Any, predicate: str, charter: CharterState, namer: Namer) -> tuple[ValueType, str]:
    """The entry in a claim's `readings` by which its value is compared today."""
    value, _ = _typed(raw, charter.type_of(predicate) or _shape_of(raw))
    return value.type, namer.hash("value", value.key)


def _moment(raw: str | None, field: str, charter: CharterState) -> tuple[datetime | None, Precision]:
    if raw is None:
        return None, "day"
    with at_field(field, "is not a date or time that can be read"):
        return parse_moment(raw, charter.zone)


def _shape_of(raw: Any) -> ValueType:
    """An undeclared predicate holds text, unless the value is an object that can only be one thing."""
    if isinstance(raw, dict):
        return "entity" if "name" in raw else "money"
    return "text"


def _typed(raw: Any, value_type: ValueType) -> tuple[Value, Spelling | None]:
    if value_type != "entity" or raw is None:
        return parse_value(raw, value_type), None
    subject = validated(SUBJECT, raw)
    return parse_value(subject.name, "entity"), Spelling(name=subject.name, ids=subject.ids)


def _readings(raw: Any, value: Value) -> list[Value]:
    """The value under each type that a later declaration might give it, its own type first.

    The fold compares values by hash alone, so that an erasure cannot change what it once decided.
    """
    if value.data is None:
        return [value]
    said = value.data if value.type == "entity" else raw
    if not isinstance(said, str | int | float) or len(str(said)) > _LONGEST_TYPED_TEXT:
        return [value]
    return [value, *(each for each in _every_reading(said) if each.type != value.type)]


@lru_cache(maxsize=4096, typed=True)
def _every_reading(said: str | float) -> tuple[Value, ...]:
    numeric = any(map(str.isdigit, str(said)))
    types: tuple[ValueType, ...] = ("boolean", "number", "money", "date") if numeric else ("boolean",)
    if isinstance(said, str) and said[-1:].isalpha():
        types += ("duration",)
    elif type(said) is int and said not in (0, 1):  # spares the refusals, which cost more than the readings
        types = ("number", "date") if said in YEARS else ("number",)
    found = []
    for value_type in ("text", *types):
        try:
            found.append(parse_value(said, value_type))
        except Invalid:
            continue
    return tuple(found)
