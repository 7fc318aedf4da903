"""A belief's timeline as rows of the register. The belief rule decides; this only writes its answer down."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from aura.domain.knowledge.beliefs import LastWords, Statement, grouped
from aura.domain.knowledge.periods import Period
from aura.domain.knowledge.values import ValueType, parse_value
from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.language.durations import parse_duration
from aura.language.spelling import normalized

LABEL_CHARACTERS = 100  # of a text, by which it is sorted
_DAYS = {"hour": "0.0417", "business day": "1.4", "day": "1", "month": "30.4375"}


class Standing(NamedTuple):
    """One value of a belief, as it stands for a while."""

    key: str
    negated: bool
    disputed: bool
    unconfirmed: bool  # every claim for it is a reading that no person has confirmed
    ordinal: int  # among the values of a `one` predicate
    claims: tuple[str, ...]


class Measure(NamedTuple):
    """What a value is compared, sorted and summed by."""

    unit: str = ""
    number: Decimal | None = None
    label: str = ""


def standings(
    timeline: Iterable[tuple[Period, LastWords]], single: bool
) -> Iterator[tuple[Period, Standing]]:
    """Each for as long as nothing about it changes, so the rows do not depend on the order of arrival."""
    lasting: dict[Standing, Period] = {}
    for period, belief in timeline:
        now = list(_standings(belief, single))
        for ended in lasting.keys() - now:
            yield lasting.pop(ended), ended
        for each in now:
            lasting[each] = Period(lasting.get(each, period).start, period.end)
    yield from ((period, each) for each, period in lasting.items())


def _standings(belief: LastWords, single: bool) -> Iterator[Standing]:
    sides = grouped(
        sorted(belief.words, key=lambda word: word.negated), lambda word: (word.value, word.negated)
    )
    for ordinal, ((value, negated), words) in enumerate(sides.items()):
        disputed = any(single or words[0].id in each for each in belief.disputes)
        yield _standing(value, negated, disputed, ordinal * single, words)


def _standing(value: str, negated: bool, disputed: bool, ordinal: int, words: list[Statement]) -> Standing:
    unconfirmed = all(word.provisional for word in words)
    return Standing(value, negated, disputed, unconfirmed, ordinal, tuple(word.id for word in words))


def as_declared(said: Any, value: Any, kind: ValueType, declared: ValueType | None) -> tuple[Any, ValueType]:
    """A value that the declared type cannot read stays as it was."""
    if declared and declared != kind:
        with suppress(Invalid):
            return parse_value(said, declared).data, declared
    return value, kind


def day_number(text: str) -> Decimal:
    """2027-03-01 is 20270301. A month or a year stands at its first day."""
    return Decimal(parse_day(text).first.isoformat().replace("-", ""))


def measure(value: Any, kind: ValueType) -> Measure:
    if value is None:
        return Measure()
    match kind:
        case "money":
            return Measure(value["currency"], Decimal(value["amount"]))
        case "number" | "boolean":
            return Measure("", Decimal(value))
        case "date":
            return Measure("", day_number(value))
        case "duration":
            length = parse_duration(value).smallest
            return Measure("", length.count * Decimal(_DAYS[length.unit]))
    return Measure(label=normalized(value[: 2 * LABEL_CHARACTERS])[:LABEL_CHARACTERS])
