"""The kinds of item in working state, how each may end, and how predictions are scored."""

from collections import defaultdict
from collections.abc import Sequence

from aura.domain.answers import Calibration, CalibrationBin
from aura.errors import Invalid

# The first outcome is the one meant when none is named.
_OUTCOMES = {
    "goal": ("achieved", "failed", "abandoned"),
    "hypothesis": ("confirmed", "refuted", "abandoned"),
    "question": ("answered", "abandoned"),
    "obligation": ("fulfilled", "breached", "waived"),
    "prediction": ("void", "true", "false"),
    "note": ("abandoned",),
    "rule": ("repealed",),
    "merge": ("declined",),
}
_PLAIN_OUTCOMES = ("done", "abandoned")

OUTCOMES = tuple(
    dict.fromkeys(each for outcomes in (*_OUTCOMES.values(), _PLAIN_OUTCOMES) for each in outcomes)
)
SCORED = ("true", "false")
NEEDS_A_PERSON = ("rule", "merge")  # a tick only suggests these
PARENTS = ("workspace", "thread", "goal")
BINS = 10


def outcome_for(kind: str, asked: str | None) -> str:
    allowed = _OUTCOMES.get(kind, _PLAIN_OUTCOMES)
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
