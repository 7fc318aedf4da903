"""Which sides of a contradiction a person's choice decides between."""

from collections.abc import Sequence

from aura.api import Contradiction
from aura.errors import Conflict, Invalid


def sides_to_decide(found: Contradiction, chosen: str, seen: Sequence[str] | None) -> list[str]:
    if found.state != "open":
        who = f" by {found.resolution.by}" if found.resolution else ""
        raise Conflict(f"contradiction {found.id} is {found.state}{who}, not open")
    if chosen not in found.claims and found.decisions:
        last = found.decisions[-1]
        raise Conflict(
            f"{last.by} has decided for {last.details['claim']}, and that claim is no longer a side"
        )
    if chosen not in found.claims:
        raise Invalid(f"claim: must be one of the contradiction's sides: {', '.join(found.claims[:20])}")
    sides = [each for each in found.claims if seen is None or each in seen or each == chosen]
    if found.report and sides != found.claims:
        raise Invalid("sides: a reported contradiction is decided whole; name all of its claims")
    return sides
