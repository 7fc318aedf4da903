"""The belief rule, written to be obvious and not fast, and random histories to hold against it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

DAYS = range(-1, 9)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def day(number):
    return datetime(2026, 1, 10, tzinfo=UTC) + timedelta(days=number)


@dataclass(frozen=True)
class Said:
    id: int
    origin: str
    value: str
    said: int
    start: int
    end: int | None
    undated: bool
    negated: bool


@st.composite
def statements(draw, id):
    said, undated = draw(st.integers(0, 5)), draw(st.sampled_from([False, False, True]))
    start = said if undated else draw(st.integers(0, 4))
    length = draw(st.sampled_from([None, None, 1, 3]))
    origin, value = draw(st.sampled_from("aabc")), draw(st.sampled_from("xxyz"))
    return Said(
        id, origin, value, said, start, length and start + length, undated, draw(st.integers(0, 5)) == 5
    )


@st.composite
def histories(draw, longest=9):
    """Steps: ("say", statement, the ids that it supersedes) or ("retract", id)."""
    steps, ids = [], []
    for number in range(draw(st.integers(1, longest))):
        if ids and draw(st.integers(0, 6)) == 6:
            steps.append(("retract", draw(st.sampled_from(ids))))
        else:
            supersedes = [draw(st.sampled_from(ids))] if ids and draw(st.integers(0, 3)) == 3 else []
            steps.append(("say", draw(statements(number)), supersedes))
            ids.append(number)
    return steps


def live(steps):
    retracted = {step[1] for step in steps if step[0] == "retract"}
    claims = [step[1] for step in steps if step[0] == "say" and step[1].id not in retracted]
    decisions = [(step[1].id, loser) for step in steps if step[0] == "say" for loser in step[2]]
    return claims, decisions


def belief(claims, decisions, single, t):
    """The status, and the ids of the claims that stand."""

    def one_voice(a, b):
        return a.origin == b.origin and (single or a.value == b.value)

    def same_words(a, b):
        return (a.origin, a.value, a.start, a.negated) == (b.origin, b.value, b.start, b.negated)

    dated = []
    for claim in sorted(claims, key=lambda each: each.said):
        before = [each for each in dated if one_voice(each, claim) and each.said < claim.said]
        open_ended = [each for each in before if each.end is None]
        starts = [
            each.start
            for each in open_ended
            if each.said == max(other.said for other in open_ended)
            and not any(same_words(other, each) and other.said > each.said for other in before)
            and (each.value, each.negated) == (claim.value, claim.negated)
            and (claim.end is None or each.start < claim.end)
        ]
        dated.append(replace(claim, start=min(starts)) if claim.undated and starts else claim)

    def restated_by(claim):
        return [claim.id, *(each.id for each in dated if same_words(each, claim) and each.said < claim.said)]

    standing = [claim for claim in dated if not any(claim.id in restated_by(each)[1:] for each in dated)]

    def supersedes(a, b):
        ours, theirs = ([a.id], [b.id]) if a.origin == b.origin else (restated_by(a), restated_by(b))
        between = [
            w in ours for w, x in decisions if (w in ours and x in theirs) or (w in theirs and x in ours)
        ]
        return bool(between) and between[-1]

    covering = [claim for claim in standing if claim.start <= t and (claim.end is None or t < claim.end)]

    def withdrawn(claim):
        return any(each.origin == claim.origin and supersedes(each, claim) for each in covering)

    def succeeded(claim):
        return claim.end is None and any(
            one_voice(each, claim)
            and not withdrawn(each)
            and claim.start < each.start <= t
            and any(other.end is None for other in dated if other.id in restated_by(each))
            for each in standing
        )

    rest = [claim for claim in covering if not withdrawn(claim) and not succeeded(claim)]
    last = [
        claim for claim in rest if not any(one_voice(each, claim) and each.said > claim.said for each in rest)
    ]

    def winners(claim):
        return [each for each in covering if supersedes(each, claim)]

    def in_a_circle(value):
        return all(
            winners(each) and all(w.value == value for w in winners(each))
            for each in last
            if each.value == value
        )

    words = [
        claim for claim in last if not winners(claim) or (not single and in_a_circle(claim.value))
    ] or last
    affirmed, denied = (
        {each.value for each in words if each.negated == negated} for negated in (False, True)
    )
    disputed = (single and len(affirmed) > 1) or affirmed & denied
    return "disputed" if disputed else "held" if words else "unknown", {claim.id for claim in words}
