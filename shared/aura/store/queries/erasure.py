"""How far an erasure reaches: from a signal, or from all that is held about an entity."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aura.domain.knowledge.mentions import Names
from aura.errors import Invalid
from aura.language.borrowing import takes_details
from aura.store.database import Database
from aura.store.knowledge import Knowledge
from aura.store.queries import entities
from aura.store.queries.mentions import entities_in
from aura.store.queries.signals import require_signal

SHORTEST_ID = 6  # a shorter outside id is too like any number to be sought in texts


class Kind(NamedTuple):
    table: str
    words: str  # all its content, as one text
    event: str = ""
    id: str = "id"
    sources: str = "sources"
    shown: str = ""  # in a preview, if not its words

    def select(self, what: str, where: str) -> str:
        return f"SELECT {what} FROM {self.table} WHERE cortex = %(cortex)s AND {where}"


_KEPT_REASON = "event IN ('signal.erased', 'content.erased', 'effects.paused', 'weights.rolled_back')"

# The first three are erased as sources, with all that came from them. The others are single events.
KINDS = {
    "signal": Kind(
        "signals",
        "concat_ws(' ', text, speaker, origin, thread, name, metadata, location)",
        sources="ARRAY[id]",
        shown="concat_ws(': ', speaker, coalesce(text, 'a list of claims from ' || origin))",
    ),
    "file": Kind("files", "name"),
    "rejection": Kind("rejections", "concat_ws(' ', body, detail)"),
    "claim": Kind(
        "claims",
        """concat_ws(' ', content #>> '{subject,name}', content ->> 'predicate', content ->> 'said',
                     content #> '{subject,ids}', content ->> 'origin')""",
        "'claim.asserted'",
        sources="coalesce(sources, ARRAY[signal])",
    ),
    "item": Kind("items", "concat_ws(' ', text, details)", "'item.opened'"),
    "action": Kind("actions", "concat_ws(' ', reason, arguments)", "'action.proposed'"),
    "tick": Kind("ticks", "concat_ws(' ', reply, refusals, calls)", "'tick.committed'"),
    "mark": Kind("marks", "query", "'hit.marked'", "hit"),
    "reason": Kind(f"(SELECT * FROM remarks WHERE NOT {_KEPT_REASON}) r", "reason", "event", "about"),
}

# A receiver's answer may repeat the arguments that are about to go, and a file holds its signals' text.
_SOURCES = """
WITH RECURSIVE doomed(id) AS (
    SELECT unnest(%(ids)s::text[]) UNION SELECT id FROM signals WHERE file = ANY(%(ids)s)
    UNION
    SELECT dependent FROM doomed JOIN actions a ON a.sources @> ARRAY[doomed.id]
    AND a.id <> ALL(%(spared)s::text[])
    JOIN links ON premise = a.id AND relation = 'outcome_of')
SELECT id FROM (
    SELECT id FROM doomed
    UNION SELECT file FROM doomed JOIN signals USING (id) WHERE file IS NOT NULL
    UNION SELECT file FROM doomed JOIN repeats ON signal = id) reached
WHERE NOT EXISTS (SELECT FROM erasures WHERE signal = id) ORDER BY id
"""

_BUILT_ON = """
WITH RECURSIVE above(id) AS (
    SELECT unnest(%(ids)s::text[])
    UNION SELECT dependent FROM above JOIN links ON premise = above.id
    AND relation IN ('rests_on', 'replaces', 'outcome_of'))
SELECT id FROM above
"""

_OF_MENTIONS = """
SELECT id, signal FROM claims WHERE content IS NOT NULL AND id IN (
    SELECT id FROM slots JOIN claims USING (slot) WHERE mention = ANY(%(ids)s)
    UNION ALL SELECT id FROM claims WHERE object = ANY(%(ids)s))
"""

_SAID_IN_SOURCES = """ARRAY(
    SELECT concat_ws(' ', s.text, s.speaker, s.origin, (
        SELECT string_agg(concat_ws(' ', content -> 'subject', content -> 'said'), ' ')
        FROM claims WHERE signal = s.id))
    FROM signals s WHERE s.id = ANY({table}.sources) AND s.id {test}(%(sources)s::text[]))"""

_SETTINGS = {
    "the cortex's identity": Kind("cortexes", "settings ->> 'identity'"),
    "the policy": Kind("policies", "cedar"),
    "a predicate": Kind("predicates", "name || ' ' || description"),
    "an operation": Kind("operations", "operation::text"),
    "the reason for a pause, a rollback or an erasure": Kind(
        f"(SELECT * FROM remarks WHERE {_KEPT_REASON}) r", "reason"
    ),
}
_NO_EVENT = "'', '', 0"  # in place of an event's key, for a setting


class EventKey(NamedTuple):
    name: str
    id: str
    position: int


class _Wording(NamedTuple):
    words: str
    event: str  # empty for a source or a setting
    id: str
    position: int


class _DerivedRow(NamedTuple):
    """An action or an item that has a doomed signal among its sources."""

    event: str
    id: str
    position: int
    words: str
    premises: list[str]
    erased: list[str]  # what its sources that go say
    kept: list[str]  # what its other sources say


class _ClaimSignal(NamedTuple):
    id: str
    signal: str | None


@dataclass
class Reach:
    sources: list[str]
    events: list[EventKey] = field(default_factory=list)
    spared: list[EventKey] = field(default_factory=list)
    mentions: Sequence[str] = ()
    names: Names = field(default_factory=lambda: Names(()))
    beyond: list[str] = field(default_factory=list)
    unsearched: list[str] = field(default_factory=list)


async def from_sources(known: Knowledge, ids: Iterable[str], spared: Iterable[str] = ()) -> Reach:
    return Reach(await known.db.column(_SOURCES, {"ids": list(ids), "spared": list(spared)}))


async def _about_others(
    known: Knowledge, sources: Sequence[str], doomed: set[str], keep: Sequence[str]
) -> list[EventKey]:
    """Actions and items that took only common words from these signals, and are about another entity."""
    spared = []
    for kind in (KINDS["action"], KINDS["item"]):
        going, staying = (
            _SAID_IN_SOURCES.format(table=kind.table, test=test) for test in ("= ANY", "<> ALL")
        )
        for name, id, position, words, premises, erased, kept in await known.db.tuples(
            _DerivedRow,
            kind.select(
                f"{_as_event(kind)}, {kind.words}, premises, {going}, {staying}",
                f"{kind.words} <> '' AND sources && %(sources)s::text[]",
            ),
            known.bind(sources=list(sources)),
        ):
            beneath = {each for claim in (await known.placed(premises)).values() for each in claim.sources}
            if id in doomed or not beneath.isdisjoint(sources):
                continue
            if id in keep or (
                not takes_details(words, erased, kept) and (premises or await entities_in(known, words))
            ):
                spared.append(EventKey(name, id, position))
    return sorted(spared)


async def _naming(known: Knowledge, names: Names, kind: Kind, key: str) -> set[EventKey]:
    clues = [f"%{clue}%" for clue in (*names.clues, "\\\\u")]  # JSON as it came may spell any letter \\uXXXX
    likely = f"translate(lower({kind.words}), 'ё', 'е') LIKE ANY(%(clues)s)"
    rows = await known.db.tuples(
        _Wording, kind.select(f"{kind.words}, {key}", likely), known.bind(clues=clues)
    )
    return {EventKey(row.event, row.id, row.position) for row in rows if names.occur_in(row.words)}


async def from_entity(known: Knowledge, subject: str, keep: Sequence[str] = ()) -> Reach:
    """A name that no claim has is still sought in texts. `keep` has ids that only seem to be about it."""
    db, entity = known.db, await entities.find(known, subject)
    mentions, spellings = list(entity.members if entity else ()), [subject]
    if entity:
        named = entities.named(entity)
        spellings = [
            *named.aliases,
            *(id for ids in named.ids.values() for id in ids if len(id) >= SHORTEST_ID),
        ]
    names, own = Names(spellings), dict(await db.tuples(_ClaimSignal, _OF_MENTIONS, {"ids": mentions}))
    namesakes = await db.column(
        "SELECT DISTINCT mention FROM handles WHERE handle = ANY(%s::text[]) AND mention <> ALL(%s::text[])",
        [[each.name_hash for each in (entity.mentions if entity else ())], mentions],
    )
    theirs = {each for row in await db.tuples(_ClaimSignal, _OF_MENTIONS, {"ids": namesakes}) for each in row}
    spared = theirs - {*own, *own.values()} | {*keep, *map(known.namer.signal, keep)}
    found = {
        label: {row for row in await _naming(known, names, kind, _as_event(kind)) if row.id not in spared}
        for label, kind in KINDS.items()
    }
    ids = {*own, *(row.id for label, rows in found.items() if KINDS[label].id == "id" for row in rows)}
    whole, partly = await _evidence(known, ids)
    ids = set(await db.column(_BUILT_ON, {"ids": [*ids]})) | whole
    seeds = [id for id in ids if id.startswith(("sig_", "rej_", "fil_"))]
    sources = (await from_sources(known, seeds)).sources
    built_on = set(await db.column(_BUILT_ON, {"ids": [*ids, *sources]}))
    others = await _about_others(known, sources, built_on, keep)
    reach = await from_sources(known, seeds, (id for _, id, _ in others))
    reach.spared = others
    events = found["mark"] | found["reason"]
    for label, kind in KINDS.items():
        if kind.event:
            where = f"{kind.words} <> '' AND ({kind.id} = ANY(%(ids)s)"
            where += " OR sources && %(partly)s::text[])" if label == "tick" else ")"
            events |= set(
                await db.tuples(
                    EventKey, kind.select(_as_event(kind), where), known.bind(ids=[*ids], partly=[*partly])
                )
            )
    reach.events = sorted(events)
    await _require_kept(known, keep, {*reach.sources, *built_on, *(id for _, id, _ in events)})
    reach.mentions, reach.names = mentions, names
    reach.beyond = [
        label for label, kind in _SETTINGS.items() if await _naming(known, names, kind, _NO_EVENT)
    ]
    return reach


async def _require_kept(known: Knowledge, keep: Sequence[str], doomed: set[str]) -> None:
    """A slip in what is to be spared must not pass, since nothing brings it back."""
    for name in keep:
        ids = [name, known.namer.signal(name)]
        if not doomed.isdisjoint(ids):
            raise Invalid(f"keep: {name[:200]!r} cannot stay: it holds, or rests on, something that goes")
        anywhere = " UNION ALL ".join(
            kind.select("1", f"{kind.id} = ANY(%(ids)s)") for kind in KINDS.values()
        )
        if not await known.db.value(f"{anywhere} LIMIT 1", known.bind(ids=ids)):
            raise Invalid(f"keep: nothing has the id {name[:200]!r}")


def _as_event(kind: Kind) -> str:
    event = kind.event or "''"
    return f"{event}, {kind.id}, position"


async def _evidence(known: Knowledge, ids: set[str]) -> tuple[set[str], set[str]]:
    """The signals of these claims: those that go whole, and lists of claims that keep their other ones."""
    shared = await known.db.mapping(
        str,
        bool,
        """SELECT id, text IS NULL AND file IS NULL AND EXISTS (
               SELECT FROM claims WHERE signal = s.id AND content IS NOT NULL
               AND id NOT IN (SELECT unnest(%(ids)s::text[])))
           FROM signals s WHERE id IN (SELECT signal FROM claims WHERE id = ANY(%(ids)s))""",
        {"ids": [*ids]},
    )
    return {id for id in shared if not shared[id]}, {id for id in shared if shared[id]}


async def source_named(known: Knowledge, name: str) -> str:
    other: str | None = await known.db.value(
        """SELECT id FROM rejections WHERE id = %(id)s AND cortex = %(cortex)s
           UNION SELECT id FROM files WHERE id = %(id)s AND cortex = %(cortex)s""",
        known.bind(id=name),
    )
    return other or await require_signal(known, name)


async def erased_at(known: Knowledge, source: str) -> int:
    return int(await known.db.value("SELECT position FROM erasures WHERE signal = %s", [source]))


async def claim_copies(db: Database, claims: Sequence[str]) -> list[EventKey]:
    """Every commit that may hold one of these claims."""
    return await db.all(
        EventKey,
        """SELECT 'claim.asserted' AS name, id, k.position FROM claims JOIN content_keys k USING (signal)
           WHERE id = ANY(%s)""",
        [list(claims)],
    )
