"""The mentions table: each way in which an entity has been named."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from aura.domain.events.reality import ClaimAsserted, Mention, Spelling
from aura.domain.knowledge.entities import catchword, handles, likeness, name_words
from aura.store.database import Database
from aura.store.fold import look_alikes
from aura.store.fold.batch import Batch, Stamp, listed
from aura.store.fold.register import note_renaming


def _spelt(spelling: Spelling | None) -> dict[str, Any]:
    if spelling is None:
        return dict.fromkeys(("name", "ids", "catchword", "likeness", "block"))
    letters, block = likeness(spelling.name)
    return {
        "name": spelling.name,
        "ids": to_json(spelling.ids).decode(),
        "catchword": catchword(name_words(spelling.name)),
        "likeness": letters,
        "block": block,
    }


async def _spell(db: Database, mention: str, spelling: Spelling | None) -> None:
    await db.run(
        "UPDATE mentions SET (name, ids, catchword, likeness, block) = (%s, %s, %s, %s, %s) WHERE id = %s",
        [*_spelt(spelling).values(), mention],
    )


async def record_mentions(batch: Batch, claims: Sequence[tuple[Stamp, ClaimAsserted]]) -> dict[str, str]:
    """Returns the name of each that is new."""
    first: dict[str, tuple[Stamp, Mention]] = {}
    spellings: dict[str, Spelling] = {}
    for stamp, claim in claims:
        content = claim.content
        for mention, spelling in (
            (claim.subject, content and content.subject),
            (claim.object, content and content.object),
        ):
            if mention:
                first.setdefault(mention.id, (stamp, mention))
                if spelling:
                    spellings.setdefault(mention.id, spelling)
    known = await batch.db.mapping(
        str, bool, "SELECT id, name IS NULL FROM mentions WHERE id = ANY(%s::text[])", [listed(first)]
    )
    named_at = {mention_id: first.pop(mention_id)[0] for mention_id in known}
    if named_anew := [each for each, nameless in known.items() if nameless and each in spellings]:
        for mention_id in named_anew:
            await _spell(batch.db, mention_id, spellings[mention_id])
            stamp = named_at[mention_id]
            await note_renaming(batch, stamp.cortex, stamp.position, [mention_id])
        await look_alikes.pair_again(batch.db, await look_alikes.in_blocks_of(batch.db, named_anew))
    await batch.db.copy(
        "mentions",
        (
            {
                "id": mention.id,
                "cortex": stamp.cortex,
                "position": stamp.position,
                "name_hash": mention.name,
                "id_hashes": to_json(mention.ids).decode(),
                **_spelt(spellings.get(mention.id)),
            }
            for stamp, mention in first.values()
        ),
    )
    await batch.db.copy(
        "handles",
        (
            {"handle": handle, "mention": mention.id, "position": stamp.position}
            for stamp, mention in first.values()
            for handle in handles(mention)
        ),
    )
    if first:
        await look_alikes.pair(batch.db, first)
        linked = await batch.db.column(
            """SELECT DISTINCT own.mention FROM handles own WHERE own.mention = ANY(%s::text[]) AND EXISTS (
                   SELECT FROM handles WHERE handle = own.handle AND mention <> own.mention OFFSET 0)""",
            [listed(first)],
        )
        for mention_id in linked:
            batch.regrouped[first[mention_id][0]].add(mention_id)
    return {each: spellings[each].name for each in first if each in spellings}


async def respell(db: Database, erased_claims: list[str]) -> list[str]:
    """A name that came from an erased claim stays only as some other claim spells it. Returns those."""
    mentions = await db.column(
        "SELECT DISTINCT unnest(ARRAY[mention, object]) FROM claims JOIN slots USING (slot) "
        "WHERE id = ANY(%s)",
        [erased_claims],
    )
    mentions = list(filter(None, mentions))
    neighbours = await look_alikes.in_blocks_of(db, mentions)
    for mention in mentions:
        spelling = await db.value(
            """SELECT spelling FROM (
                   SELECT content -> 'subject', c.position, ordinal, 0 FROM slots s JOIN claims c USING (slot)
                   WHERE s.mention = %(mention)s
                   UNION ALL
                   SELECT content -> 'object', position, ordinal, 1 FROM claims WHERE object = %(mention)s
               ) spelt(spelling, position, ordinal, role)
               WHERE spelling IS NOT NULL ORDER BY position, ordinal, role LIMIT 1""",
            {"mention": mention},
        )
        await _spell(db, mention, spelling and Spelling.model_validate(spelling))
    await look_alikes.pair_again(db, neighbours | await look_alikes.in_blocks_of(db, mentions))
    return mentions
