"""What could go into a view, best first."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from aura.store.knowledge import Knowledge
from aura.store.queries.beliefs import believed, matters_of
from aura.store.queries.entities import suggestions
from aura.store.queries.paging import Slice
from aura.store.reality import Entity, Matter
from aura.view.blocks import Passage

MOST_ACTIONS = 8
MOST_RECENT_CLAIMS = 20
RECENT_CONTRADICTIONS = 10
MOST_MESSAGES = 30
LONG_THREAD = 12
MOST_TO_REFLECT_ON = 8
STALE_AFTER = timedelta(days=180)


class Group(NamedTuple):
    name: str
    share: float  # of the budget, which the group is sure to get if it needs it
    items: list[str]
    total: int = 0  # where it is known to be more than the items


async def _matters(known: Knowledge, entities: Sequence[Entity], most: int) -> list[Matter]:
    matters = [matter for entity in entities for matter in await matters_of(known, entity)]
    recent = await known.db.column(
        """SELECT id FROM claims WHERE cortex = %(cortex)s AND position <= %(position)s
           AND content IS NOT NULL AND mode <> 'echo'
           ORDER BY position DESC, ordinal DESC LIMIT %(most)s""",
        known.bind(most=MOST_RECENT_CLAIMS),
    )
    placed = await known.placed(recent)
    await known.entities(each.mention for each in placed.values())
    matters += [await known.matter_of(placed[claim]) for claim in recent]
    return list(dict.fromkeys(matters))[:most]


async def knowledge_groups(
    known: Knowledge, entities: Sequence[Entity], recalled: Sequence[str], most: int
) -> list[Group]:
    """The claims that search found, what is believed of the entities, then what was last written about."""
    claims: list[str] = []
    placed = await known.placed(recalled) if recalled else {}
    searched = [await known.matter_of(placed[claim]) for claim in recalled if claim in placed]
    for matter in dict.fromkeys([*searched, *await _matters(known, entities, most)]):
        if len(claims) < most:
            belief = await believed(known, matter)
            claims += [
                words[-1].id for negated in (False, True) for words in belief.values(negated).values()
            ][:most]
    return await claim_groups(known, claims, most, RECENT_CONTRADICTIONS)


async def claim_groups(known: Knowledge, claims: Sequence[str], most: int, recent: int = 0) -> list[Group]:
    """A disputed claim is shown only inside its contradiction, so never without the other side."""
    disputes = await known.db.rows(
        """(SELECT contradiction, claims FROM disputes
            WHERE claims && %(claims)s::text[] AND opened <= %(position)s
            AND coalesce(closed > %(position)s, true) AND valid_from <= %(now)s AND valid_to > %(now)s
            ORDER BY opened DESC, contradiction)
           UNION ALL
           (SELECT contradiction, '{}' FROM disputes WHERE cortex = %(cortex)s AND opened <= %(position)s
            AND coalesce(closed > %(position)s, true) AND valid_from <= %(now)s
            ORDER BY opened DESC, contradiction LIMIT %(recent)s)""",
        known.bind(claims=list(claims), recent=recent, now=known.valid_at),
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
    live = f"{here} AND (closed IS NULL OR closed > %(position)s) AND text IS NOT NULL"
    in_force = "kind = 'rule' AND coalesce(accepted <= %(position)s, false)"
    return [
        Group("identity", 0.15, ["identity"]),
        await group(
            "standing rules",
            0.15,
            "item",
            f"SELECT id FROM items WHERE {live} AND {in_force} ORDER BY position, id",
        ),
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
            f"""SELECT id FROM items WHERE {live} AND NOT ({in_force}) AND thread IS NULL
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


_UNREPLACED = """NOT EXISTS (
    SELECT FROM links JOIN items note ON note.id = dependent
    WHERE premise = s.id AND relation = 'replaces' AND links.position <= %(position)s
    AND note.text IS NOT NULL
    AND (coalesce(note.closed > %(position)s, true) OR note.outcome = 'replaced'))"""


async def thread_group(known: Knowledge, threads: Sequence[str], delivered: Sequence[Passage]) -> Group:
    """A thread's notes, then the earlier messages that no note stands in for, the newest first."""
    items: list[str] = []
    for thread in dict.fromkeys(threads):
        first = next((each.signal for each in delivered if each.thread_id == thread), None)
        notes = await known.db.column(
            """SELECT id FROM items WHERE thread = %(thread)s AND position <= %(position)s
               AND coalesce(closed > %(position)s, true) ORDER BY position DESC, id LIMIT 10""",
            known.bind(thread=thread),
        )
        messages = await known.db.column(
            f"""SELECT id FROM (
                    SELECT * FROM signals WHERE thread_id = %(thread)s AND text <> ''
                    AND position <= coalesce((SELECT position FROM signals
                    WHERE id = %(first)s), %(position)s)
                    AND received_at < coalesce((SELECT received_at FROM signals
                    WHERE id = %(first)s), 'infinity')
                    ORDER BY position DESC, received_at DESC LIMIT 200) s
                WHERE {_UNREPLACED} ORDER BY position DESC, received_at DESC LIMIT %(most)s""",
            known.bind(thread=thread, first=first, most=MOST_MESSAGES),
        )
        items += ["hint:compact"] * (len(messages) >= LONG_THREAD)
        items += [*(f"item:{each}" for each in notes), *(f"message:{each}" for each in messages)]
    return Group("earlier messages", 0.15, list(dict.fromkeys(items)))


async def reflection_groups(known: Knowledge) -> list[Group]:
    """The longest thread that wants summing up, names that look alike, and claims long unconfirmed."""
    longest = await known.db.column(
        f"""SELECT thread_id FROM signals s WHERE cortex = %(cortex)s AND position <= %(position)s
            AND thread_id IS NOT NULL AND text <> '' AND {_UNREPLACED}
            GROUP BY 1 HAVING count(*) >= %(long)s ORDER BY count(*) DESC, 1 LIMIT 1""",
        known.bind(long=LONG_THREAD),
    )
    proposed = await known.db.column(
        "SELECT entities FROM items "
        "WHERE cortex = %(cortex)s AND position <= %(position)s AND kind = 'merge'",
        known.bind(),
    )
    pairs = [
        sorted(entity.id for entity in each.entities) for each in (await suggestions(known, Slice())).items
    ]
    old = await known.db.column(
        """SELECT id FROM claims c
           WHERE cortex = %(cortex)s AND position <= %(position)s AND stated_at < %(before)s
           AND valid_to > %(now)s AND mode = 'stated' AND content IS NOT NULL AND NOT EXISTS (
               SELECT FROM links JOIN items ON items.id = dependent WHERE premise = c.id AND kind = 'recheck')
           ORDER BY stated_at DESC, id LIMIT 200""",
        known.bind(before=known.valid_at - STALE_AFTER, now=known.valid_at),
    )
    placed, stale = await known.placed(old), list[str]()
    for claim in old:
        if len(stale) < MOST_TO_REFLECT_ON:
            words = (await believed(known, await known.matter_of(placed[claim]))).words
            stale += [f"stale:{claim}"] * bool(words and words[-1].id == claim)
    alike = [f"alike:{':'.join(pair)}" for pair in pairs if pair not in proposed][:MOST_TO_REFLECT_ON]
    thread = await thread_group(known, longest, [])
    return [
        Group("look-alike names", 0.15, alike),
        Group("stale claims", 0.15, stale),
        thread._replace(share=0.3),
    ]
