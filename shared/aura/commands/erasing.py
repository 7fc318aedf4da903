"""Erasure, and its preview. The projector destroys the keys as it applies the events."""

from collections import defaultdict
from collections.abc import Sequence

from aura.api import Doomed, Erasure, Written
from aura.commands import originals
from aura.core import Core
from aura.domain.events import Event
from aura.domain.events.base import ERASURES, Reason
from aura.domain.events.reality import ContentErased, SignalErased
from aura.errors import Conflict, Invalid, NotFound
from aura.language.text import canonical
from aura.store.knowledge import Knowledge
from aura.store.queries import entities
from aura.store.queries.erasure import (
    EventKey,
    Reach,
    claim_copies,
    erased_at,
    from_entity,
    from_sources,
    source_named,
)
from aura.store.queries.erasure_preview import listed, other_subjects

SHOWN = 1000
SHOWN_CHARACTERS = 120


async def erase(core: Core, cortex: str, name: str, reason: str, by: str) -> Written:
    """Erase a signal, a rejected input, or a file with the signals that it brought."""
    known = await core.latest(cortex)
    doomed = await source_named(known, name)
    if (reach := await from_sources(known, [doomed])).sources:
        return Written(id=name, position=await destroy(core, cortex, reach, reason, by))
    return Written(id=name, position=await erased_at(known, doomed))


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
    views = (await core.charter(known.cortex)).register_views.values()
    if any(reach.names.occur_in(each.content.model_dump_json()) for each in views):
        reach.beyond.append("a saved view")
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
        reach = await from_sources(known, [await source_named(known, signal)])
    else:
        raise Invalid("give either `signal` or `subject`")
    doomed = await listed(known, reach, SHOWN_CHARACTERS)
    subjects = await other_subjects(known, [each.id for each in doomed["claim"]], reach.mentions)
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


async def _keys(core: Core, cortex: str, events: Sequence[EventKey]) -> tuple[str, ...]:
    """From the log itself. A signal that was sent twice at once is there twice, with other keys."""
    copies = await claim_copies(core.db, [id for name, id, _ in events if name == "claim.asserted"])
    wanted: dict[int, set[tuple[str, str | None]]] = defaultdict(set)
    keys = []
    for name, id, position in (*events, *copies):
        wanted[position] |= {(name, id), (name, None)}  # a failed tick has no id
    for position, doomed in sorted(wanted.items()):
        entries = (await core.commit_at(cortex, position)).entries
        keys += [key for event, key in entries if key and (event.name, getattr(event, "id", None)) in doomed]
    return tuple(keys)
