"""Erasure, and its preview. The projector destroys the keys as it applies the events."""

from collections import defaultdict
from collections.abc import Sequence

from aura.commands import originals
from aura.core import Core
from aura.domain.answers import Doomed, Erasure, Written
from aura.domain.events import Event
from aura.domain.events.base import ERASURES, Reason
from aura.domain.events.reality import ContentErased, SignalErased
from aura.errors import Conflict, Invalid, NotFound
from aura.language.text import canonical
from aura.log.layout import LOG, subject_of
from aura.store.knowledge import Knowledge
from aura.store.queries import entities, signals
from aura.store.queries.erasure import KINDS, Reach, from_entity, from_sources

SHOWN = 1000
SHOWN_CHARACTERS = 120


async def _source(known: Knowledge, name: str) -> str:
    other: str | None = await known.db.value(
        """SELECT id FROM rejections WHERE id = %(id)s AND cortex = %(cortex)s
           UNION SELECT id FROM files WHERE id = %(id)s AND cortex = %(cortex)s""",
        known.bind(id=name),
    )
    return other or await signals.require_signal(known, name)


async def erase(core: Core, cortex: str, name: str, reason: str, by: str) -> Written:
    """Erase a signal, a rejected input, or a file with the signals that it brought."""
    known = await core.latest(cortex)
    doomed = await _source(known, name)
    if (reach := await from_sources(known, [doomed])).sources:
        return Written(id=name, position=await destroy(core, cortex, reach, reason, by))
    return Written(
        id=name, position=await known.db.value("SELECT position FROM erasures WHERE signal = %s", [doomed])
    )


async def erase_entity(
    core: Core, cortex: str, subject: str, keep: Sequence[str], digest: str | None, reason: str, by: str
) -> Written:
    known = await core.latest(cortex)
    reach = await _of_entity(core, known, subject, keep)
    if reach.names.occur_in(reason):
        raise Invalid("reason: names what is to be erased, and a reason is kept for ever; word it otherwise")
    if digest and digest != _digest(known, reach):
        raise Conflict("digest: what would be erased has changed since that preview; look at a new one")
    return Written(position=await destroy(core, cortex, reach, reason, by))


async def _of_entity(core: Core, known: Knowledge, subject: str, keep: Sequence[str]) -> Reach:
    reach = await from_entity(known, subject, keep)
    files, reach.unsearched = await originals.naming(core, known.cortex, reach.names, [*reach.sources, *keep])
    reach.sources = sorted([*reach.sources, *files])
    if not (reach.sources or reach.events):
        but = f", but for {', '.join(reach.beyond)}, which no erasure reaches" if reach.beyond else ""
        but += (
            f"; these files were not searched: {', '.join(reach.unsearched[:50])}" if reach.unsearched else ""
        )
        raise NotFound(f"cortex {known.cortex} holds nothing about {subject[:200]!r}{but}")
    return reach


def _digest(known: Knowledge, reach: Reach) -> str:
    return known.namer.hash("erasure", canonical([reach.sources, reach.events]))


async def preview(
    core: Core, cortex: str, signal: str | None, subject: str | None, keep: Sequence[str]
) -> Erasure:
    known = await core.latest(cortex)
    if subject and not signal:
        reach = await _of_entity(core, known, subject, keep)
    elif keep:
        raise Invalid("keep: goes only with an entity")
    elif signal and not subject:
        reach = await from_sources(known, [await _source(known, signal)])
    else:
        raise Invalid("give either `signal` or `subject`")
    names, ids, positions = ([each[part] for each in reach.events] for part in range(3))
    asked = known.bind(
        sources=reach.sources,
        names=names,
        ids=ids,
        positions=positions,
        spared=[id for _, id, _ in reach.spared],
    )
    doomed = {}
    for label, kind in KINDS.items():
        where = f"""{kind.words} <> '' AND {kind.id} <> ALL(%(spared)s::text[])
            AND ({kind.sources} && %(sources)s::text[]
            OR ({kind.event or "''"}, {kind.id}, position) IN (
                SELECT * FROM unnest(%(names)s::text[], %(ids)s::text[], %(positions)s::bigint[])))"""
        shown = "name" if label == "signal" else kind.id
        shown += f", left({kind.shown or kind.words}, {SHOWN_CHARACTERS})"
        doomed[label] = await known.db.rows(kind.select(shown, f"{where} ORDER BY position, 1"), asked)
    subjects = await known.db.column(
        "SELECT DISTINCT mention FROM claims JOIN slots USING (slot) "
        "WHERE id = ANY(%s) AND mention <> ALL(%s)",
        [[id for id, _ in doomed["claim"]], list(reach.mentions)],
    )
    return Erasure(
        digest=_digest(known, reach),
        counts={label: len(rows) for label, rows in doomed.items() if rows},
        items=[
            Doomed(kind=label, id=id, text=text)
            for label, rows in doomed.items()
            for id, text in rows[:SHOWN]
        ],
        others=sorted(each.name or "" for each in await entities.entities_of(known, subjects[:SHOWN])),
        beyond_reach=reach.beyond,
        unsearched=reach.unsearched,
    )


async def destroy(core: Core, cortex: str, reach: Reach, reason: str, by: str) -> int:
    why = Reason(reason=reason)
    spared, spared_keys = tuple(id for _, id, _ in reach.spared), await _keys(core, cortex, reach.spared)
    events: list[Event] = [
        SignalErased(id=each, by=by, content=why, spared=spared, spared_keys=spared_keys)
        for each in reach.sources
    ]
    if reach.events:
        keys = await _keys(core, cortex, reach.events)
        events.append(ContentErased(events=tuple(reach.events), keys=keys, by=by, content=why))
    return await core.writer.append(cortex, ERASURES, events)


async def _keys(core: Core, cortex: str, events: Sequence[tuple[str, str, int]]) -> tuple[str, ...]:
    """From the log itself. A signal that was sent twice at once is there twice, with other keys."""
    copies = await core.db.rows(
        "SELECT 'claim.asserted', id, k.position FROM claims JOIN content_keys k USING (signal) "
        "WHERE id = ANY(%s)",
        [[id for name, id, _ in events if name == "claim.asserted"]],
    )
    wanted: dict[int, set[tuple[str, str | None]]] = defaultdict(set)
    keys = []
    for name, id, position in (*events, *copies):
        wanted[position] |= {(name, id), (name, None)}  # a failed tick has no id
    for position, doomed in sorted(wanted.items()):
        stored = await core.broker.next(LOG, subject_of(cortex), position - 1)
        assert stored
        entries = (await core.reader.open(stored)).entries
        keys += [key for event, key in entries if key and (event.name, getattr(event, "id", None)) in doomed]
    return tuple(keys)
