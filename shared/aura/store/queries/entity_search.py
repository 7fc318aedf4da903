"""Entities by a few words of their names, the best match first."""

import re

from aura.api import EntityName, Page
from aura.language.references import is_legal_form
from aura.language.spelling import folded
from aura.language.terms import stem
from aura.store.knowledge import Knowledge
from aura.store.queries.entities import fitting, named
from aura.store.queries.paging import Slice

MIN_STEM_LETTERS = 4

_WORD = re.compile(r"[^\W_]+(?:/[^\W_]+)*")
_NUMBER_SIGN = re.compile(r"\b(?:no|n)\.? ?(?=\d)")
_MENTIONS = """
SELECT id FROM mentions,
    translate(lower(name || ' ' || coalesce(ids::text, '')), 'ё', 'е') plain
WHERE cortex = %(cortex)s AND position <= %(position)s AND name IS NOT NULL AND (
    id = ANY(%(exact)s) OR NOT EXISTS (SELECT FROM unnest(%(parts)s::text[]) p WHERE strpos(plain, p) = 0))
ORDER BY id = ANY(%(exact)s) DESC,
    cardinality(ARRAY(SELECT unnest(%(words)s::text[])
                      INTERSECT SELECT regexp_split_to_table(plain, '[^[:alnum:]/]+'))) DESC,
    length(name), position, id
"""


def _part_to_find(word: str) -> str:
    """Its stem, so that "договору" finds "Договор"."""
    root = stem(word)
    return root if len(root) >= MIN_STEM_LETTERS and word.startswith(root) else word


async def entities_called(known: Knowledge, part: Slice, name: str) -> Page[EntityName]:
    """Each word must be in a name or an outside id, in any order. A legal form only ranks."""
    words = _WORD.findall(_NUMBER_SIGN.sub(" ", folded(name))) or [folded(name)]
    needed = [word for word in words if not is_legal_form(word)] or words
    exact = [mention for each in await fitting(known, name) for mention in each.members]
    mentions = await known.db.column(
        f"{_MENTIONS} OFFSET %(offset)s LIMIT %(limit)s",
        known.bind(exact=exact, words=words, parts=list(map(_part_to_find, needed)), **part.bind()),
    )
    page, found = part.page(mentions, known.position), await known.entities(mentions)
    listed = {found[each].id: named(found[each]) for each in page.items}
    return Page(items=list(listed.values()), next=page.next)
