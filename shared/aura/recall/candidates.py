"""What could go into a view, best first. Every query is bounded, whatever the size of the cortex."""

from collections.abc import Sequence
from typing import NamedTuple

from aura.domain.entities import CATCHWORD_WORDS, catchword, name_words
from aura.domain.support import mentioned
from aura.store.knowledge import Knowledge
from aura.store.queries.beliefs import believed, matters_of
from aura.store.queries.entities import entities_of
from aura.store.reality import Entity, Matter

MOST_ENTITIES = 12
MOST_ACTIONS = 8
MOST_RECENT_CLAIMS = 20


class Group(NamedTuple):
    name: str
    share: float  # of the budget, which the group is sure to get if it needs it
    items: list[str]
    total: int = 0  # where it is known to be more than the items


class Pending(NamedTuple):
    id: str
    kind: str
    length: int
    cursor: int
    attempts: int


async def pending(known: Knowledge, most: int) -> list[Pending]:
    """What waited to be delivered at the position, oldest first."""
    rows = await known.db.rows(
        """SELECT id, kind, length, CASE WHEN cursor = 0 THEN 0 ELSE coalesce((
                   SELECT (delivery ->> 'end')::int FROM links l JOIN ticks t ON t.id = l.dependent,
                          jsonb_array_elements(t.view -> 'deliveries') delivery
                   WHERE l.premise = i.id AND l.position BETWEEN i.position AND %(position)s
                   AND delivery ->> 'id' = i.id
                   ORDER BY l.position DESC LIMIT 1) %% greatest(length, 1), 0) END, attempts
           FROM ((SELECT * FROM inbox
           WHERE cortex = %(cortex)s AND state = 'waiting' AND position <= %(position)s
                  ORDER BY position, ordinal LIMIT %(most)s)
                 UNION ALL
                 SELECT * FROM inbox WHERE cortex = %(cortex)s AND done > %(position)s
                 AND position <= %(position)s) i
           ORDER BY position, ordinal, id LIMIT %(most)s""",
        known.bind(most=most),
    )
    return [Pending(*row) for row in rows]


async def entities_in(known: Knowledge, text: str, threads: Sequence[str] = ()) -> list[Entity]:
    """The entities that the text names, then those last spoken of in its threads."""
    words = name_words(text)
    keys = {catchword(words[i : i + n]) for i in range(len(words)) for n in range(1, CATCHWORD_WORDS + 1)}
    spotted = await known.db.rows(
        """SELECT m.id, m.name FROM unnest(%(keys)s::text[]) key, LATERAL (
               SELECT * FROM mentions WHERE catchword = key AND cortex = %(cortex)s
               AND position <= %(position)s
               ORDER BY position DESC, id LIMIT 50) m ORDER BY length(m.name) DESC, m.id""",
        known.bind(keys=list(keys)),
    )
    mentions = [mention for mention, name in spotted if mentioned(" ".join(name_words(name)), text)]
    if threads:
        mentions += await known.db.column(
            """SELECT slots.mention FROM unnest(%(threads)s::text[]) thread, LATERAL (
                   SELECT id, position FROM signals WHERE thread_id = thread AND position <= %(position)s
                   ORDER BY position DESC, id LIMIT 20) s, LATERAL (
                   SELECT slot FROM claims WHERE signal = s.id AND position <= %(position)s LIMIT 20) c
               JOIN slots USING (slot) ORDER BY s.position DESC, 1""",
            known.bind(threads=list(threads)),
        )
    named = [entity for entity in await entities_of(known, dict.fromkeys(mentions)) if entity.name]
    return named[:MOST_ENTITIES]


async def _matters(known: Knowledge, entities: Sequence[Entity], most: int) -> list[Matter]:
    matters = [matter for entity in entities for matter in await matters_of(known, entity)]
    recent = await known.db.column(
        """SELECT id FROM claims WHERE cortex = %(cortex)s AND position <= %(position)s
           AND content IS NOT NULL
           ORDER BY position DESC, ordinal DESC LIMIT %(most)s""",
        known.bind(most=MOST_RECENT_CLAIMS),
    )
    placed = await known.placed(recent)
    await known.entities(each.mention for each in placed.values())
    matters += [await known.matter_of(placed[claim]) for claim in recent]
    return list(dict.fromkeys(matters))[:most]


async def knowledge_groups(known: Knowledge, entities: Sequence[Entity], most: int) -> list[Group]:
    """Believed claims, and the contradictions through which alone a disputed claim may be shown."""
    claims: list[str] = []
    for matter in await _matters(known, entities, most):
        if len(claims) < most:
            belief = await believed(known, matter)
            claims += [
                words[-1].id for negated in (False, True) for words in belief.values(negated).values()
            ][:most]
    disputes = await known.db.rows(
        """(SELECT contradiction, claims FROM disputes
           WHERE claims && %(claims)s::text[] AND opened <= %(position)s
            AND coalesce(closed > %(position)s, true) ORDER BY opened DESC, contradiction)
           UNION ALL
           (SELECT contradiction, claims FROM disputes WHERE cortex = %(cortex)s AND opened <= %(position)s
            AND coalesce(closed > %(position)s, true) ORDER BY opened DESC, contradiction LIMIT 10)""",
        known.bind(claims=claims),
    )
    disputed = {claim for _, sides in disputes for claim in sides}
    return [
        Group(
            "contradictions",
            0.15,
            list(dict.fromkeys(f"contradiction:{each}" for each, _ in disputes))[:most],
        ),
        Group("claims", 0.15, [f"claim:{claim}" for claim in claims if claim not in disputed][:most]),
    ]


async def standing_groups(known: Knowledge, most: int) -> list[Group]:
    async def group(name: str, share: float, kind: str, sql: str, limit: int = most) -> Group:
        rows = await known.db.rows(
            f"SELECT *, count(*) OVER () FROM ({sql}) each LIMIT %(most)s", known.bind(most=limit)
        )
        return Group(name, share, [f"{kind}:{row[0]}" for row in rows], rows[0][-1] if rows else 0)

    here = "cortex = %(cortex)s AND position <= %(position)s"
    return [
        Group("identity", 0.15, ["identity"]),
        await group(
            "predicates",
            0.1,
            "predicate",
            f"SELECT id FROM predicates WHERE {here} GROUP BY id ORDER BY min(position)",
        ),
        await group(
            "operations", 0.1, "operation", f"SELECT DISTINCT id FROM operations WHERE {here} ORDER BY id"
        ),
        await group(
            "items of working state",
            0.15,
            "item",
            f"""SELECT id FROM items WHERE {here} AND coalesce(closed > %(position)s, true)
                AND text IS NOT NULL
                ORDER BY kind NOT IN ('goal', 'resume'), due, position DESC, id""",
        ),
        await group(
            "refusals", 0.05, "refusals", f"SELECT id FROM ticks WHERE {here} ORDER BY position DESC LIMIT 1"
        ),
        await group(
            "actions",
            0.05,
            "action",
            f"SELECT id FROM actions WHERE {here} ORDER BY position DESC, id LIMIT {MOST_ACTIONS}",
        ),
    ]
