"""`why` walks down from a thing to the quotes that it rests on; `impact` walks up."""

from collections.abc import Iterable
from typing import NamedTuple

from aura.api import Link, Node, Provenance
from aura.domain.knowledge.claim_status import flags
from aura.domain.knowledge.claim_text import claim_line
from aura.errors import NotFound
from aura.language.text import canonical, shortened
from aura.store.knowledge import Knowledge
from aura.store.queries import actions, claims, contradictions, items, mind, signals
from aura.store.queries.remarks import remarks_on

MAX_NODES = 1000
MAX_LINKS_IN_A_STEP = 20_000
SIGNAL_PREVIEW = 2000

_LINKS = """
SELECT DISTINCT dependent, relation, premise FROM (
    SELECT dependent, relation, premise, position FROM links
    UNION ALL
    SELECT id, 'evidence', signal, position FROM claims WHERE signal IS NOT NULL AND content IS NOT NULL
) link WHERE {end} = ANY(%(ids)s) AND position <= %(position)s
UNION
SELECT contradiction, 'side', claim FROM disputes, unnest(claims) claim
WHERE {sides} AND opened <= %(position)s
{more}
ORDER BY 1, 2, 3 LIMIT %(most)s
"""
_AMONG_SIDES = "claims && %(ids)s::text[] AND claim = ANY(%(ids)s)"
_BESIDE = f"""
UNION
SELECT claim, 'disputed_in', contradiction FROM disputes, unnest(claims) claim
WHERE {_AMONG_SIDES} AND opened <= %(position)s AND coalesce(closed > %(position)s, true)
UNION
SELECT premise, 'led_to', dependent FROM links
WHERE premise = ANY(%(ids)s) AND relation = 'outcome_of' AND position <= %(position)s
"""
_DOWN = _LINKS.format(end="dependent", sides="contradiction = ANY(%(ids)s)", more=_BESIDE)
# What was built on a wrong value is what its correction bears on.
_REPLACED = """
UNION
SELECT unnest(supersedes), 'replaced_by', id FROM claims
WHERE id = ANY(%(ids)s) AND position + 0 <= %(position)s
"""
_UP = _LINKS.format(end="premise", sides=_AMONG_SIDES, more=_REPLACED)


class _LinkRow(NamedTuple):
    dependent: str
    relation: str
    premise: str


async def why(known: Knowledge, thing: str) -> Provenance:
    return await _walk(known, thing, down=True)


async def impact(known: Knowledge, thing: str) -> Provenance:
    return await _walk(known, thing, down=False)


async def _walk(known: Knowledge, thing: str, down: bool) -> Provenance:
    root = await signals.signal_id(known, thing) or thing
    nodes = {root: await node(known, root)}
    if root.startswith("clm_") and not await known.placed([root]):
        raise NotFound(f"there is no claim {thing[:80]!a} in cortex {known.cortex}")
    links: list[_LinkRow] = []
    frontier, truncated = [root], False
    while frontier and not truncated:
        found = await known.db.tuples(
            _LinkRow, _DOWN if down else _UP, known.bind(ids=frontier, most=MAX_LINKS_IN_A_STEP + 1)
        )
        frontier, truncated = [], len(found) > MAX_LINKS_IN_A_STEP
        for link in found:
            reached = link.premise if down else link.dependent
            if reached not in nodes:
                if len(nodes) >= MAX_NODES:
                    truncated = True
                    continue
                nodes[reached] = await node(known, reached)
                frontier.append(reached)
            links.append(link)
    return Provenance(
        id=nodes[root].id,
        nodes=list(nodes.values()),
        links=[
            Link(dependent=nodes[a].id, relation=relation, premise=nodes[b].id) for a, relation, b in links
        ],
        truncated=truncated,
    )


async def node(known: Knowledge, thing: str) -> Node:
    match thing.partition("_")[0]:
        case "clm":
            return await _claim(known, thing)
        case "sig":
            signal = await signals.signal(known, thing)
            text = shortened(signal.text or "", SIGNAL_PREVIEW)
            details = signal.model_dump(mode="json", exclude={"text", "claims"})
            erased = ["erased"] if signal.status == "erased" else []
            return await _made(known, signal.id, "signal", text, signal.position, erased, details)
        case "tck":
            tick = await mind.tick(known, thing)
            details = tick.model_dump(mode="json", include={"model", "usage", "refusals"})
            return await _made(known, thing, "tick", tick.model, tick.position, [], details)
        case "act":
            action = await actions.action(known, thing)
            text = f"{action.operation} {canonical(action.arguments)}: {action.state}"
            return await _made(
                known, thing, "action", text, action.position, action.flags, action.model_dump(mode="json")
            )
        case "ctr":
            found = await contradictions.contradiction(known, thing)
            details = found.model_dump(mode="json", exclude={"sides"})
            return await _made(known, thing, "contradiction", found.state, found.position, [], details)
    item = (await items.items_by_id(known, [thing])).get(thing)
    if item is None:
        raise NotFound(
            f"cortex {known.cortex} has no signal, claim, tick, item or action with the id {thing[:200]!r}"
        )
    return await _made(
        known, thing, item.kind, item.text or "", item.position, item.flags, item.model_dump(mode="json")
    )


async def _claim(known: Knowledge, thing: str) -> Node:
    claim = (await claims.claims_by_id(known, [thing])).get(thing)
    if claim is None:
        return Node(id=thing, kind="claim", text="", position=None, recorded_at=None, flags=["erased"])
    troubles = await known.troubles_of(thing)
    details = claim.model_dump(mode="json") | {
        "contradictions": sorted(each.cause for each in troubles if each.flag == "disputed"),
        "remarks": [remark.model_dump(mode="json") for remark in await remarks_on(known, [thing])],
    }
    text = claim_line(claim, known.zone)
    return await _made(known, thing, "claim", text, claim.position, [*flags(troubles), *claim.flags], details)


async def _made(
    known: Knowledge,
    thing: str,
    kind: str,
    text: str,
    position: int,
    marks: Iterable[str],
    details: dict[str, object],
) -> Node:
    recorded_at = await known.recorded_at(position)
    return Node(
        id=thing,
        kind=kind,
        text=text,
        position=position,
        recorded_at=recorded_at,
        flags=list(marks),
        details=details,
    )
