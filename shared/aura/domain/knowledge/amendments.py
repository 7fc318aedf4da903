"""What a contract's addenda do to its terms. It is worked out afresh from all of them, so their order of
arrival never matters.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from aura.domain.charter import CharterState
from aura.domain.events.documents import ClauseChange, DocumentRead, Frame
from aura.domain.events.reality import ClaimAsserted
from aura.domain.intake import ClaimSource, asserted
from aura.domain.knowledge.periods import FOREVER, INSTANT, Period
from aura.domain.knowledge.support import mentioned
from aura.domain.knowledge.text_values import PARSED_TYPES, values_in
from aura.domain.knowledge.values import Value, parse_value, show
from aura.domain.names import Namer
from aura.domain.signals import ClaimInput, Mode, Subject
from aura.errors import Invalid
from aura.language.dates import parse_day, parse_moment
from aura.language.durations import parse_duration
from aura.language.money import parse_money
from aura.language.outline import is_within
from aura.language.text import normal


@dataclass(frozen=True)
class Term:
    """A live claim that a document makes about its contract."""

    id: str
    signal: str
    start: int  # of its quote
    end: int
    clause: str | None
    predicate: str
    value: Value
    period: Period
    origin: str  # as the belief rule knows it
    stated_at: datetime
    inferred: bool = False
    rank: int = 0  # of the document that says it: the contract's is 0

    @classmethod
    def of(cls, claim: ClaimAsserted) -> "Term":
        assert claim.content and claim.signal and claim.span
        return cls(
            claim.id,
            claim.signal,
            *claim.span,
            next(iter(claim.content.clauses), None),
            claim.content.predicate,
            parse_value(claim.content.value, claim.content.type),
            Period(claim.valid_from, claim.valid_to or FOREVER),
            claim.origin,
            claim.stated_at,
            claim.mode == "inferred",
        )


class Doubt(NamedTuple):
    signal: str
    predicate: str
    reason: str


@dataclass
class Amended:
    claims: dict[str, ClaimAsserted] = field(default_factory=dict)
    decisions: set[tuple[str, str]] = field(default_factory=set)  # winner, loser
    doubts: list[Doubt] = field(default_factory=list)


def amended(
    documents: Sequence[DocumentRead], terms: Sequence[Term], charter: CharterState, namer: Namer
) -> Amended:
    addenda = sorted(
        (each for each in documents if each.content and each.content.amends),
        key=lambda d: (d.stated_at, d.id),
    )
    result = Amended()
    in_force = [term for term in terms if all(term.signal != each.id for each in addenda)]
    for rank, document in enumerate(addenda, 1):
        assert document.content
        addendum = _Addendum(document, document.content, rank, charter, namer, result)
        own = [addendum.placed(term) for term in terms if term.signal == document.id]
        restated = {normal(term.predicate) for term in own if _is_single(term, charter)}
        for change in document.content.changes:
            in_force = [
                each
                for term in in_force
                for each in ([term] if normal(term.predicate) in restated else addendum.applied(change, term))
            ]
        in_force += own
        in_force += list(addendum.recomputed(in_force))
    result.decisions |= {
        (later.id, earlier.id)
        for later in in_force
        for earlier in in_force
        if later.rank > earlier.rank
        and normal(later.predicate) == normal(earlier.predicate)
        and later.period.overlaps(earlier.period)
        and _is_single(later, charter)
    }
    return result


def _operands_of(term: Term, charter: CharterState) -> list[str]:
    declared = charter.predicates.get(normal(term.predicate))
    return [normal(each) for each in (declared and declared.content.last_day_of) or ()]


def _is_single(term: Term, charter: CharterState) -> bool:
    declared = charter.predicates.get(normal(term.predicate))
    return declared is not None and declared.cardinality == "one"


@dataclass(frozen=True)
class _Addendum:
    document: DocumentRead
    frame: Frame
    rank: int
    charter: CharterState
    namer: Namer
    result: Amended

    def start_of(self, change: ClauseChange) -> datetime:
        day = self.frame.start_at(change.span[0])
        return parse_moment(day, self.charter.zone)[0] if day else self.document.stated_at

    def placed(self, term: Term) -> Term:
        """Its own term, under the number that it now has in the contract."""
        changes = (each for each in self.frame.changes if each.span[0] <= term.start < each.span[1])
        return replace(term, clause=next((each.clause for each in changes), None), rank=self.rank)

    def applied(self, change: ClauseChange, term: Term) -> Iterator[Term]:
        if (
            term.rank == self.rank
            or not is_within(term.clause, change.clause)
            or term.period.end <= self.start_of(change)
        ):
            yield term
            return
        values = _values_after(change, term.value)
        if term.value.key in (each.key for each in values):
            if term.inferred and change.action == "edit" and not _operands_of(term, self.charter):
                self._doubt(
                    term, f"clause {change.clause} is edited, and the {term.predicate} was computed from it"
                )
            yield term
            return
        # In a new wording, only the model can say which figure is which.
        if len(values) == 1 and change.action == "edit":
            period = Period(max(term.period.start, self.start_of(change)), term.period.end)
            claim = self._claim(change, term, values[0], period)
            yield replace(Term.of(claim), clause=term.clause, rank=self.rank)
            if _is_single(term, self.charter):
                yield term
                return
        elif change.action != "delete":
            self._doubt(
                term, f"clause {change.clause} is changed, and its new {term.predicate} could not be told"
            )
        yield from self._ended(change, term)

    def recomputed(self, in_force: Sequence[Term]) -> Iterator[Term]:
        """A last day that was computed follows the start and the duration that this addendum has changed."""
        last = {
            normal(each.predicate): each
            for each in sorted(in_force, key=lambda each: each.rank)
            if each.period.open_ended
        }
        for term in last.values():
            operands = [last[name] for name in _operands_of(term, self.charter) if name in last]
            changed = [each for each in operands if each.rank == self.rank]
            if term.inferred and term.rank < self.rank and changed and len(operands) == 2:
                start, duration = (str(each.value.data) for each in operands)
                with suppress(Invalid):
                    day = parse_duration(duration).last_day(parse_day(start).first).isoformat()
                    quoted = ClauseChange(clause="", action="edit", span=(changed[0].start, changed[0].end))
                    claim = self._claim(
                        quoted, term, parse_value(day, "date"), changed[0].period, mode="inferred"
                    )
                    yield replace(Term.of(claim), clause=term.clause, rank=self.rank)

    def _ended(self, change: ClauseChange, term: Term) -> Iterator[Term]:
        if term.period.start >= self.start_of(change):
            self.result.decisions.add((self._claim(change, term, term.value, term.period, True).id, term.id))
            return
        # Only its own origin can give a claim an end, so this one speaks in that origin's place.
        claim = self._claim(change, term, term.value, Period(term.period.start, self.start_of(change)))
        stated_at = max(claim.stated_at, term.stated_at + INSTANT)
        claim = self.result.claims[claim.id] = claim.model_copy(
            update={"origin": term.origin, "stated_at": stated_at}
        )
        yield replace(Term.of(claim), clause=term.clause, rank=term.rank)

    def _doubt(self, term: Term, reason: str) -> None:
        self.result.doubts.append(Doubt(self.document.id, term.predicate, reason))

    def _claim(
        self,
        change: ClauseChange,
        term: Term,
        value: Value,
        period: Period,
        negated: bool = False,
        mode: Mode = "stated",
    ) -> ClaimAsserted:
        about, document, zone = self.frame.about, self.document, self.charter.zone
        said = ClaimInput(
            subject=Subject(name=about.name, ids=about.ids),
            predicate=term.predicate,
            value=value.data,
            valid_from=_moment_text(period.start, zone),
            valid_to=period.until and _moment_text(period.until, zone),
            negated=negated,
            mode=mode,
        )
        source = ClaimSource(document.id, self.frame.origin, document.stated_at, document.stated_at)
        claim = asserted(said, "", source, change.span, self.charter, self.namer)
        assert claim.content
        claim = claim.model_copy(
            update={
                "id": self.namer.id("clm", document.id, term.id, said.model_dump_json()),
                "tick": document.tick,
                "provisional": True,
                "revises": term.id,
                "sources": tuple(sorted({document.id, term.signal})),
                "content": claim.content.model_copy(update={"clauses": (change.label,)}),
            }
        )
        self.result.claims[claim.id] = claim
        return claim


def _moment_text(moment: datetime, zone: ZoneInfo) -> str:
    day = moment.astimezone(zone).date().isoformat()
    return day if parse_moment(day, zone)[0] == moment else moment.isoformat()


def _values_after(change: ClauseChange, value: Value) -> list[Value]:
    """What the changed clause may now say in the value's place."""
    if change.action == "delete":
        return []
    if change.action == "edit" and value.key not in (each.key for each in _values(change.old or "", value)):
        return [value]
    found = _values(change.new or "", value)
    if change.action == "edit" and not found and change.new and value.type not in PARSED_TYPES:
        return [parse_value(change.new, value.type)]
    return found


def _values(words: str, like: Value) -> list[Value]:
    """An edit often swaps a number alone, and leaves its currency or unit where it was."""
    if like.type not in PARSED_TYPES:
        return [like] if mentioned(show(like), words) else []
    found = values_in(words, like.type)
    if not found and like.data and like.type in ("money", "duration"):
        unit = parse_money(show(like)).currency if like.type == "money" else show(like).partition(" ")[2]
        found = values_in(f"{words} {unit}", like.type)
    values = {}
    for each in found:
        with suppress(Invalid):
            value = parse_value(each.value, like.type)
            values[value.key] = value
    return list(values.values())
