"""The known entities that a text mentions."""

from collections.abc import Sequence
from typing import NamedTuple

from aura.domain.knowledge.entities import CATCHWORD_WORDS, catchword, name_words
from aura.domain.knowledge.support import mentioned
from aura.store.knowledge import Knowledge
from aura.store.queries.entities import entities_of
from aura.store.reality import MentionGroup

MOST_ENTITIES = 12


class _MentionName(NamedTuple):
    id: str
    name: str


async def entities_in(known: Knowledge, text: str, threads: Sequence[str] = ()) -> list[MentionGroup]:
    """The entities that the text names, then those last spoken of in its threads."""
    words = name_words(text)
    keys = {catchword(words[i : i + n]) for i in range(len(words)) for n in range(1, CATCHWORD_WORDS + 1)}
    spotted = await known.db.tuples(
        _MentionName,
        """SELECT m.id, m.name FROM unnest(%(keys)s::text[]) key, LATERAL (
               SELECT * FROM mentions WHERE catchword = key AND cortex = %(cortex)s
               AND position <= %(position)s
               ORDER BY position DESC, id LIMIT 50) m ORDER BY length(m.name) DESC, m.id""",
        known.bind(keys=list(keys)),
    )
    mentions = [
        mention
        for mention, name in spotted
        if mentioned(name, text) or mentioned(" ".join(name_words(name)), text)
    ]
    if threads:
        mentions += await known.db.column(
            """SELECT slots.mention FROM unnest(%(threads)s::text[]) thread, LATERAL (
                   SELECT id, position FROM signals WHERE thread_id = thread AND position <= %(position)s
                   ORDER BY position DESC, id LIMIT 20) s, LATERAL (
                   SELECT slot FROM claims WHERE signal = s.id AND position + 0 <= %(position)s LIMIT 20) c
               JOIN slots USING (slot) ORDER BY s.position DESC, 1""",
            known.bind(threads=list(threads)),
        )
    named = [entity for entity in await entities_of(known, dict.fromkeys(mentions)) if entity.name]
    return named[:MOST_ENTITIES]
