"""Answers a model's requests for what its view left out."""

from typing import NamedTuple

from aura.search.search import search
from aura.store.knowledge import Knowledge
from aura.store.queries import passages
from aura.store.queries.signals import signal_id
from aura.view.candidates import claim_groups

MOST_REQUESTS = 3
MOST_ANSWERS = 6


class Lookup(NamedTuple):
    kind: str
    about: str


async def answering(known: Knowledge, request: Lookup) -> list[str]:
    """The items that answer it."""
    items: list[str] = []
    claim = (await known.placed([request.about])).get(request.about)
    if request.kind == "search" and request.about:
        hits = (await search(known, request.about, MOST_ANSWERS)).items
        groups = await claim_groups(known, [hit.id for hit in hits if hit.kind == "claim"], MOST_ANSWERS)
        items = [item for group in groups for item in group.items]
        items += [f"passage:{hit.id}" for hit in hits if hit.kind == "passage"]
    elif request.kind == "timeline" and claim:
        items = [f"timeline:{claim.id}"]
    elif request.kind == "signal":
        # A claim opens its signal around its own quote.
        quoted = await passages.quoted_by(known, claim.id) if claim else None
        signal, near = quoted or (await signal_id(known, request.about), 0)
        starts = await passages.starts_from(known, signal, near, MOST_ANSWERS)
        items = [f"passage:{signal}:{start}" for start in starts]
    return items or ["hint:unfound"]
