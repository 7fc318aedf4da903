"""Completes a document's claims by what the vocabulary declares: computed values, and when each begins."""

from collections.abc import Iterator, Sequence

from aura.domain.charter import CharterState
from aura.domain.events.documents import Frame
from aura.language.durations import find_durations
from aura.language.text import normal
from aura.llm.documents.search import terms_in, wordings
from aura.llm.schemas import Said

_MULTIPLE_REACH_CHARACTERS = 50


def is_multiple(claim: Said, charter: CharterState) -> bool:
    """An amount that is given as so many months of another."""
    return charter.type_of(claim["predicate"]) == "money" and str(claim["value"]).endswith(
        (" month", " months")
    )


def with_derived(claims: Sequence[Said], charter: CharterState, frame: Frame) -> list[Said]:
    first: dict[str, Said] = {}
    for claim in sorted(claims, key=lambda each: each.get("valid_from") or ""):
        if not is_multiple(claim, charter):
            first.setdefault(normal(claim["predicate"]), claim)
    done = [_multiple(each, first, charter) if is_multiple(each, charter) else each for each in claims]
    return [_begun(each, first, charter, frame) for each in (*done, *_last_days(first, charter))]


def _also(claim: Said, other: Said) -> list[Said]:
    same = claim["start"] == other["start"]
    return [*claim.get("also", ()), *([] if same else [{"quote": other["quote"], "start": other["start"]}])]


def _multiple(claim: Said, first: dict[str, Said], charter: CharterState) -> Said:
    """If the amount that it multiplies was not read, the claim stays as it is, and the gate says why not."""
    ends = [span.end for span, each in find_durations(claim["quote"]) if each.text == claim["value"]]
    after = {
        term for end in ends for term in terms_in(claim["quote"][end : end + _MULTIPLE_REACH_CHARACTERS])
    }
    for name, base in first.items():
        predicate = charter.predicates[name]
        if predicate.type == "money" and any(after.issuperset(each) for each in wordings(predicate)):
            derived = {"operation": "multiple", "operands": [claim["value"], base["value"]]}
            return claim | {"value": None, "derived": derived, "also": _also(claim, base)}
    return claim


def _last_days(first: dict[str, Said], charter: CharterState) -> Iterator[Said]:
    for name, predicate in charter.predicates.items():
        if predicate.content.last_day_of and name not in first:
            start, term = (first.get(normal(each)) for each in predicate.content.last_day_of)
            if start and term:
                derived = {"operation": "last_day", "operands": [start["value"], term["value"]]}
                changed = {"predicate": predicate.content.name, "value": None, "derived": derived}
                yield term | changed | {"also": _also(term, start)}


def _begun(claim: Said, first: dict[str, Said], charter: CharterState, frame: Frame) -> Said:
    holds_from = charter.predicates[normal(claim["predicate"])].content.holds_from
    start = first.get(normal(holds_from or ""))
    if not start or claim.get("valid_from") or (claim.get("valid_to") or "9") <= start["value"]:
        return claim
    if frame.amends and start["value"] <= (frame.start_at(claim["start"]) or "9"):
        return claim  # an addendum that restates the term does not reach back to its start
    return claim | {"valid_from": start["value"], "also": _also(claim, start)}
