"""The graph channel: personalized PageRank from the entities in the question, as in HippoRAG."""

from collections.abc import Collection, Sequence

import numpy as np

from aura.search.believed_claims import Standing
from aura.store.queries.claim_search import FoundClaim, around
from aura.store.queries.mentions import entities_in

DAMPING = 0.5
HOPS = 2
MOST_FOLLOWED = 12  # entities at each hop


def pagerank(seeds: Sequence[str], edges: Collection[tuple[str, str]]) -> dict[str, float]:
    """Edges go both ways. The highest rank is 1."""
    names = list(dict.fromkeys([*seeds, *(end for edge in sorted(edges) for end in edge)]))
    place = {name: number for number, name in enumerate(names)}
    ends = np.array([[place[one], place[other]] for one, other in sorted(edges)], np.intp).reshape(-1, 2)
    source, target = np.concatenate([ends, ends[:, ::-1]]).T
    share = DAMPING / np.bincount(source, minlength=len(names))[source]
    ranks = restart = (np.arange(len(names)) < len(seeds)).astype(float)
    for _ in range(20):
        ranks = restart + np.bincount(target, ranks[source] * share, len(names))
    return dict(zip(names, (ranks / ranks.max()).tolist(), strict=True))


async def claims_near(standing: Standing, query: str) -> dict[FoundClaim, float]:
    """Claims about the entities within a few believed edges of those that the query names."""
    known = standing.known
    if not (frontier := await entities_in(known, query)):
        return {}
    seeds, windows = [entity.id for entity in frontier], standing.windows
    visited, edges, ends = set(seeds), set[tuple[str, str]](), dict[FoundClaim, list[str]]()
    for _ in range(HOPS + 1):
        found = await around(known, windows, [each for entity in frontier for each in entity.members])
        entities = await known.entities(
            each for claim in found for each in (claim.mention, claim.object) if each
        )
        for claim in found:
            own = [entities[each].id for each in (claim.mention, claim.object) if each in entities]
            if len(own) == 1:
                # Ranking checks that a claim is believed, but not the passage that it lifts.
                if claim.passage is None or await standing.confirmed(claim, windows):
                    ends[claim] = own
            elif own and await standing.confirmed(claim, windows):
                ends[claim] = own
                edges.add((own[0], own[1]))
        ranks = pagerank(seeds, edges)
        further = sorted(ranks.keys() - visited, key=lambda each: (-ranks[each], each))[:MOST_FOLLOWED]
        visited.update(further)
        if not (frontier := [entities[each] for each in further]):
            break
    # Rank falls steeply with each hop, and the answer is often a hop away: the root evens it out.
    return {claim: max(ranks.get(each, 0) for each in own) ** 0.25 for claim, own in ends.items()}
