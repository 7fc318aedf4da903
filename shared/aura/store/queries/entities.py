"""Finding an entity by what people call it, and the entities that look alike."""

from collections import defaultdict
from collections.abc import Iterable

from aura.domain.answers import EntityName, Page, Suggestion
from aura.domain.entities import normal_id, told_apart
from aura.errors import Conflict, NotFound
from aura.language.spelling import folded
from aura.language.text import normal
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.reality import Entity

LEAST_SIMILARITY = 0.5
MAX_LOOK_ALIKES = 5000


def named(entity: Entity) -> EntityName:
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


async def entities_of(known: Knowledge, mentions: Iterable[str]) -> list[Entity]:
    found = await known.entities(mentions := list(mentions))
    return list({found[each].id: found[each] for each in mentions if each in found}.values())


async def find(known: Knowledge, subject: str) -> Entity | None:
    """By name, by outside id as `inn:0123456789`, or by the entity's own id."""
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
    if len(candidates) > 1:
        names = sorted((named(entity) for entity in candidates.values()), key=lambda each: each.id)
        listed = "; ".join(f"{each.id} ({_ids_text(each) or 'no outside id'})" for each in names[:20])
        raise Conflict(
            f"the name {subject!r} is ambiguous: it fits {len(names)} entities: {listed}. "
            "Ask by one of their ids.",
            candidates=[each.model_dump() for each in names[:100]],
        )
    return next(iter(candidates.values()), None)


def _ids_text(entity: EntityName) -> str:
    return ", ".join(f"{scheme}:{value}" for scheme, values in entity.ids.items() for value in values)


async def require(known: Knowledge, subject: str) -> Entity:
    entity = await find(known, subject)
    if entity is None:
        raise NotFound(f"cortex {known.cortex} knows no entity called {subject[:200]!r}")
    return entity


async def entities(known: Knowledge, part: Slice, name: str = "") -> Page[EntityName]:
    mentions = await known.db.column(
        """SELECT id FROM mentions WHERE cortex = %(cortex)s AND position <= %(position)s
           AND strpos(translate(lower(name || coalesce(ids::text, '')), 'ё', 'е'), %(name)s) > 0
           ORDER BY position, id OFFSET %(offset)s LIMIT %(limit)s""",
        known.bind(name=folded(name.strip()), **part.bind()),
    )
    page, found = part.page(mentions, known.position), await known.entities(mentions)
    # Unless it is sought by a name, each entity is listed where its oldest mention that has one is.
    listed = {
        found[each].id: named(found[each])
        for each in page.items
        if name or each == next(mention.id for mention in found[each].mentions if mention.name)
    }
    return Page(items=list(listed.values()), next=page.next)


async def suggestions(known: Knowledge, part: Slice) -> Page[Suggestion]:
    pairs = await known.db.rows(
        """SELECT a.id, b.id, CASE WHEN a.likeness = b.likeness THEN 1 ELSE similarity(a.likeness,
           b.likeness) END
           FROM mentions a JOIN mentions b ON b.block = a.block AND b.cortex = a.cortex AND a.id < b.id
           WHERE a.cortex = %(cortex)s AND greatest(a.position, b.position) <= %(position)s
             AND (a.likeness = b.likeness OR similarity(a.likeness, b.likeness) >= %(least)s)
           ORDER BY 3 DESC, 1, 2 LIMIT %(most)s""",
        known.bind(least=LEAST_SIMILARITY, most=MAX_LOOK_ALIKES),
    )
    found = await known.entities({mention for pair in pairs for mention in pair[:2]})
    unique: dict[frozenset[str], Suggestion] = {}
    for first, second, similarity in pairs:
        pair = sorted((found[first], found[second]), key=lambda entity: entity.mentions[0].position)
        ids = ([mention.id_hashes for mention in entity.mentions] for entity in pair)
        if pair[0].id != pair[1].id and not told_apart(*ids):
            suggestion = Suggestion(
                entities=[named(entity) for entity in pair], similarity=round(similarity, 3)
            )
            unique.setdefault(frozenset(entity.id for entity in pair), suggestion)
    return part.page(list(unique.values())[part.offset :], known.position)
