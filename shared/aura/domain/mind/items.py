"""The kinds of item in working state, how each may end, and how predictions are scored."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from aura.api import Calibration, CalibrationBin
from aura.errors import Invalid


class KindOfItem(NamedTuple):
    outcomes: tuple[str, ...] = ("done", "abandoned")  # the first is meant when none is named
    own_fields: bool = False  # its proposal has a class of its own in proposals.py
    parent: bool = False  # other items may lie in it
    needs_a_person: bool = False  # a tick only suggests it
    group: str = "notes"  # what people see it listed with


KINDS = {
    "rule": KindOfItem(("repealed",), needs_a_person=True),
    "workspace": KindOfItem(parent=True),
    "thread": KindOfItem(parent=True),
    "goal": KindOfItem(("achieved", "failed", "abandoned"), parent=True, group="goals"),
    "intention": KindOfItem(own_fields=True, group="goals"),
    "obligation": KindOfItem(("fulfilled", "breached", "waived"), own_fields=True, group="obligations"),
    "prediction": KindOfItem(("void", "true", "false"), own_fields=True, group="predictions"),
    "hypothesis": KindOfItem(("confirmed", "refuted", "abandoned"), group="questions"),
    "question": KindOfItem(("answered", "abandoned"), group="questions"),
    "resume": KindOfItem(),
    "recheck": KindOfItem(),
    "note": KindOfItem(("abandoned",), own_fields=True),
    "merge": KindOfItem(("declined",), own_fields=True, needs_a_person=True),
    "wake": KindOfItem(own_fields=True),
}

PLAIN_KINDS = tuple(name for name, kind in KINDS.items() if not kind.own_fields)
NEEDS_A_PERSON = tuple(name for name, kind in KINDS.items() if kind.needs_a_person)
PARENTS = tuple(name for name, kind in KINDS.items() if kind.parent)
OUTCOMES = tuple(dict.fromkeys(each for kind in KINDS.values() for each in kind.outcomes))
SCORED = ("true", "false")  # these need evidence

if TYPE_CHECKING:
    ItemKind: TypeAlias = str
    PlainKind: TypeAlias = str
else:
    ItemKind, PlainKind = Literal[tuple(KINDS)], Literal[PLAIN_KINDS]

BINS = 10


def outcome_for(kind: str, asked: str | None) -> str:
    allowed = KINDS[kind].outcomes
    if asked not in allowed and (asked is not None or kind == "prediction"):
        raise Invalid(f"outcome: a {kind} ends as one of: {', '.join(allowed)}")
    return asked or allowed[0]


def calibration(model: str, predictions: Sequence[tuple[float, bool]]) -> Calibration:
    """From each prediction's probability, and whether it came true."""
    bins = defaultdict(list)
    for probability, happened in predictions:
        bins[min(int(probability * BINS + 1e-9), BINS - 1)].append((probability, happened))
    return Calibration(
        model=model,
        resolved=len(predictions),
        brier=round(
            sum((probability - happened) ** 2 for probability, happened in predictions) / len(predictions), 6
        ),
        bins=[
            CalibrationBin(
                count=len(each),
                predicted=round(sum(probability for probability, _ in each) / len(each), 6),
                observed=round(sum(happened for _, happened in each) / len(each), 6),
            )
            for _, each in sorted(bins.items())
        ],
    )
