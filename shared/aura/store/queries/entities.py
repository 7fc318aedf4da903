"""Finding an entity by what people call it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from aura.api import EntityName, Page
from aura.domain.events.reality import Spelling
from aura.domain.knowledge.entities import normal_id
from aura.domain.knowledge.links import Member, compare, link_keys
from aura.errors import Conflict, NotFound
from aura.language.text import normal
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.reality import MentionGroup


def named(entity: MentionGroup) -> EntityName:
    ids: dict[str, dict[str, str]] = defaultdict(dict)
    for mention in entity.mentions:
        for scheme, value in (mention.ids or {}).items():
            scheme, key = normal_id(scheme, value)
            ids[scheme].setdefault(key, value)
    return EntityName(
        id=entity.id,
        name=entity.name or "(erased)",
        aliases=list(dict.fromkeys(mention.name for mention in entity.mentions if mention.name)),
        ids={scheme: list(values.values()) for scheme, values in ids.items()},
    )


async def entities_of(known: Knowledge, mentions: Iterable[str]) -> list[MentionGroup]:
    found = await known.entities(mentions := list(mentions))
    return list({found[each].id: found[each] for each in mentions if each in found}.values())


async def fitting(known: Knowledge, subject: str) -> list[MentionGroup]:
    """By name, by outside id as `inn:0123456789`, or by the entity's own id; failing those, by number."""
    name = known.namer.hash("name", normal(subject))
    scheme, colon, value = subject.partition(":")
    outside_id = known.namer.hash("id", *normal_id(scheme, value)) if colon else name
    mentions = (await known.entities([subject, name, outside_id])).items()
    candidates = {
        entity.id: entity
        for mention_id, entity in mentions
        for mention in entity.mentions
        if mention.id == mention_id
        and mention.name
        and (mention.id == subject or mention.name_hash == name or outside_id in mention.id_hashes.values())
    }
    return list(candidates.values()) or await _spelt_otherwise(known, subject)


async def _spelt_otherwise(known: Knowledge, subject: str) -> list[MentionGroup]:
    mentions = []
    for key in link_keys(Spelling(name=subject), known.namer):
        asked = Member("", known.position, key.model_copy(update={"common": False}), {})
        mentions += [
            each.mention for each in await known.family(key.family) if compare(asked, each) == "same"
        ]
    return [each for each in await entities_of(known, mentions) if each.name]


async def sources_of_names(known: Knowledge, found: Iterable[MentionGroup]) -> list[str]:
    """The signals from which these entities have their names."""
    if not (mentions := [next(m.id for m in each.mentions if m.name) for each in found]):
        return []
    return await known.db.column(
        """SELECT DISTINCT unnest(sources) FROM mentions m, LATERAL (
               SELECT coalesce(c.sources, ARRAY[c.signal]) AS sources FROM (
                   (SELECT c.* FROM slots s JOIN claims c USING (slot) WHERE s.mention = m.id
                       AND content IS NOT NULL
                    ORDER BY c.position LIMIT 1)
                   UNION ALL
                   (SELECT * FROM claims WHERE object = m.id AND content IS NOT NULL
                       ORDER BY number LIMIT 1)) c
               ORDER BY c.position LIMIT 1) first
           WHERE m.id = ANY(%s)""",
        [mentions],
    )


async def find(known: Knowledge, subject: str) -> MentionGroup | None:
    candidates = await fitting(known, subject)
    if len(candidates) > 1:
        names = sorted((named(entity) for entity in candidates), key=lambda each: each.id)
        listed = "; ".join(f"{each.id} ({_ids_text(each) or 'no outside id'})" for each in names[:20])
        raise Conflict(
            f"the name {subject!r} is ambiguous: it fits {len(names)} entities: {listed}. "
            "Ask by one of their ids.",
            candidates=[each.model_dump() for each in names[:100]],
        )
    return next(iter(candidates), None)


def _ids_text(entity: EntityName) -> str:
    return ", ".join(f"{scheme}:{value}" for scheme, values in entity.ids.items() for value in values)


async def require(known: Knowledge, subject: str) -> MentionGroup:
    entity = await find(known, subject)
    if entity is None:
        raise NotFound(f"cortex {known.cortex} knows no entity called {subject[:200]!r}")
    return entity


async def entities(known: Knowledge, part: Slice) -> Page[EntityName]:
    mentions = await known.db.column(
        """SELECT id FROM mentions WHERE cortex = %(cortex)s AND position <= %(position)s
           AND name IS NOT NULL ORDER BY position, id OFFSET %(offset)s LIMIT %(limit)s""",
        known.bind(**part.bind()),
    )
    page, found = part.page(mentions, known.position), await known.entities(mentions)
    # Each entity is listed where its oldest mention that has one is.
    listed = {
        found[each].id: named(found[each])
        for each in page.items
        if each == next(mention.id for mention in found[each].mentions if mention.name)
    }
    return Page(items=list(listed.values()), next=page.next)


class MergeRow(NamedTuple):
    undone: int | None


async def merge_row(known: Knowledge, merge_id: str) -> MergeRow | None:
    return await known.db.first(
        MergeRow, "SELECT undone FROM merges WHERE id = %s AND cortex = %s", [merge_id, known.cortex]
    )
