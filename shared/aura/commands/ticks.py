"""Commits a tick: the accepted proposals, the refusals, the cursor and the view's record, all at once."""

import base64
import hmac
import zlib
from collections.abc import Iterable, Mapping, Sequence, Set
from operator import methodcaller
from typing import Literal, NamedTuple

from aura import api, tracing
from aura.api import Refused, TickResult, Written
from aura.commands import amending, obligations
from aura.commands.proposals import Checks
from aura.core import Core
from aura.domain.access import ANY
from aura.domain.events import Event
from aura.domain.events.base import FACTS, MIND
from aura.domain.events.installation import TokenIssued
from aura.domain.events.mind import (
    ModelCall,
    ReflectionDue,
    Refusal,
    RefusalDismissed,
    SignalRetried,
    TickCommitted,
    TickContent,
    Unread,
    Usage,
    ViewRecord,
)
from aura.domain.events.reality import ClaimAsserted, ClaimWithdrawn
from aura.domain.knowledge.gate import may_read
from aura.domain.mind.proposals import Declined
from aura.domain.names import Namer, fresh_id
from aura.errors import Conflict, Forbidden, Invalid, NotFound
from aura.language.text import canonical
from aura.store.knowledge import Knowledge
from aura.store.queries import documents, files, inbox, mind, signals
from aura.store.queries.items import pending
from aura.store.queries.paging import Slice
from aura.store.queries.refusals import raised_before
from aura.store.queries.refusals import refusals as refusals_of
from aura.view import view as views
from aura.view.builder import MOST_DELIVERIES, build

MAX_WAITING_SCANNED = 5000  # for those that a token limited to some origins may read
RETRIES_IN_A_COMMIT = 1000


class Thought(NamedTuple):
    model: str
    prompt: Literal["full", "small", "agent", "document"]
    by: str
    reply: str
    proposals: Sequence[object]
    usage: Usage
    calls: Sequence[ModelCall] = ()
    origins: tuple[str, ...] = (ANY,)


async def commit(
    core: Core, cortex: str, view: views.RenderedView, thought: Thought, siblings: Set[str] = frozenset()
) -> TickResult:
    """No tick may have come after the view, apart from `siblings`, which are known to read other inputs."""
    known, charter, tick_id = await core.latest(cortex), await core.charter(cortex), fresh_id("tck")
    previous = await mind.last_tick_id(known.as_of(view.record.position))
    if (
        siblings
        and (since := await mind.tick_ids_after(known, view.record.position))
        and set(since) <= siblings
    ):
        previous = since[-1]
    checks = Checks(known, charter, view, tick_id, thought.by, thought.origins)
    await checks.take(thought.proposals)
    events, refusals = list(checks.events.values()), list(checks.refusals)
    read = {each.id: each.end for each in view.record.deliveries if each.id.startswith("sig_")}
    unread = await _unread(
        known, checks.mistakes, None if thought.prompt == "agent" else next(iter(read), None)
    )
    events += [
        ClaimWithdrawn(id=claim, by=thought.by)
        for signal, end in read.items()
        for claim in await documents.outdated_readings(
            known, signal, end, [each.predicate for each in unread if each.signal == signal]
        )
        if (ClaimAsserted.name, claim) not in checks.events
    ]
    amended = await amending.of_tick(known, charter, events, read, thought.by)
    events += [*await obligations.proposed(known, events, tick_id, thought.by), *amended.events]
    raised = await raised_before(known, (each.signal for each in amended.doubts)) if amended.doubts else set()
    for index, doubt in enumerate(dict.fromkeys(amended.doubts), len(thought.proposals)):
        if (doubt.signal, predicate := known.namer.predicate(doubt.predicate)) not in raised:
            refusals.append(
                Refusal(index=index, reason=doubt.reason, proposal={"predicate": doubt.predicate})
            )
            unread.append(Unread(index=index, signal=doubt.signal, predicate=predicate))
    tick = TickCommitted(
        id=tick_id,
        model=thought.model,
        prompt=thought.prompt,
        view=view.record,
        usage=thought.usage,
        accepted=tuple(checks.accepted),
        refused=len(refusals),
        unread=tuple(unread),
        content=TickContent(reply=thought.reply, refusals=tuple(refusals), calls=tuple(thought.calls)),
        sources=await _sources(known, view, thought, events),
    )
    position = await core.minds.change(
        cortex,
        MIND,
        lambda machine: machine.commit(tick, events, previous),
    )
    rejected = [Refused(index=each.index, reason=each.reason) for each in checks.refusals]
    return TickResult(id=tick_id, position=position, accepted=checks.accepted, rejected=rejected)


async def _unread(known: Knowledge, mistakes: Mapping[int, Declined], first_read: str | None) -> list[Unread]:
    """A mistake that names no signal is put down to the first that the tick read."""
    unread = []
    for index, each in mistakes.items():
        if signal := (each.signal and await signals.signal_id(known, each.signal)) or first_read:
            unread.append(
                Unread(
                    index=index,
                    signal=signal,
                    predicate=each.predicate and known.namer.predicate(each.predicate),
                )
            )
    return unread


async def _sources(
    known: Knowledge, view: views.RenderedView, thought: Thought, events: Sequence[Event]
) -> tuple[str, ...]:
    """Every signal that the reply might quote."""
    named = {
        each.get("signal")
        for each in thought.proposals
        if isinstance(each, dict) and isinstance(each.get("signal"), str)
    }
    cited = [await signals.signal_id(known, str(name)) for name in named]
    sources = {*view.sources, *filter(None, cited), *(source for event in events for source in event.sources)}
    return tuple(sorted(sources))


async def _barred(known: Knowledge, waiting: Iterable[str], token: TokenIssued) -> set[str]:
    """The signals that the token may not read for, and so may not mark as read either."""
    senders = [] if ANY in token.origins else await signals.senders(known, waiting)
    return {
        each.id
        for each in senders
        if not may_read(token.origins, each.origin, each.sent_by == token.principal)
    }


async def view_for_agent(known: Knowledge, budget: int, token: TokenIssued) -> api.View:
    waiting = await pending(known, MOST_DELIVERIES if ANY in token.origins else MAX_WAITING_SCANNED)
    barred = await _barred(known, (each.id for each in waiting), token)
    view = await build(
        known, budget, False, [each for each in waiting if each.id not in barred][:MOST_DELIVERIES]
    )
    packed = zlib.compress(view.record.model_dump_json().encode())
    sealed = base64.urlsafe_b64encode(_seal(known.namer, packed) + packed).decode()
    return api.View(view=sealed, position=known.position, tokens=view.tokens, text=view.text)


def _seal(namer: Namer, packed: bytes) -> bytes:
    return hmac.digest(namer.key, b"view " + packed, "sha256")[:16]


async def rendered_again(known: Knowledge, record: ViewRecord) -> views.RenderedView:
    return await views.render(await known.as_seen(record.position, record.at), record)


async def commit_for_agent(
    core: Core, cortex: str, sealed: str, proposals: Sequence[object], model: str, token: TokenIssued
) -> TickResult:
    known = await core.latest(cortex)
    try:
        raw = base64.urlsafe_b64decode(sealed)
    except ValueError:
        raw = b""
    if not hmac.compare_digest(raw[:16], _seal(known.namer, raw[16:])):
        raise Invalid("view: is not one that GET /view gave for this cortex")
    record = ViewRecord.model_validate_json(zlib.decompress(raw[16:]))
    if await _barred(known, (each.id for each in record.deliveries), token):
        raise Forbidden(
            "view: holds signals of origins that this token may not speak for; get one with this token"
        )
    view = await rendered_again(known, record)
    if view.record.hash != record.hash:
        raise Conflict("something in this view has been erased since; get a new view and decide again")
    with tracing.span(
        "tick", await signals.traces_of(known, (each.id for each in record.deliveries)), cortex=cortex
    ):
        return await commit(
            core,
            cortex,
            view,
            Thought(
                model, "agent", token.principal, canonical(proposals), proposals, Usage(), (), token.origins
            ),
        )


async def retry(core: Core, cortex: str, name: str, by: str) -> Written:
    known = await core.latest(cortex)
    notice = name if await inbox.is_parked_notice(known, name) else None
    if not notice and not (await signals.signal(known, name)).text:
        raise Invalid(f"signal {name[:200]!r} has no text to read")
    retried = SignalRetried(id=notice or await signals.require_signal(known, name), by=by)
    return Written(
        id=name, position=await core.minds.change(cortex, MIND, lambda machine: machine.note(retried))
    )


async def reread(core: Core, cortex: str, file: str, by: str) -> Written:
    known = await core.latest(cortex)
    await files.require_file(known, file)
    if not (texts := await documents.texts_of_file(known, file)):
        raise Invalid(f"file {file} holds no text for a model to read")
    for first in range(0, len(texts), RETRIES_IN_A_COMMIT):
        retried = [SignalRetried(id=each, by=by) for each in texts[first : first + RETRIES_IN_A_COMMIT]]
        position = await core.minds.change(cortex, MIND, methodcaller("note", *retried))
    return Written(id=file, position=position)


async def dismiss(core: Core, cortex: str, refusal: str, by: str) -> Written:
    if not (await refusals_of(await core.latest(cortex), Slice(), id=refusal)).items:
        raise NotFound(f"no refusal {refusal[:80]!a} waits in cortex {cortex}; `aura refusals` lists them")
    return Written(
        id=refusal, position=await core.writer.append(cortex, FACTS, [RefusalDismissed(id=refusal, by=by)])
    )


async def inspected(known: Knowledge, tick: api.Tick) -> api.InspectedTick:
    calls = await mind.calls_of(known, tick.id)
    if tick.prompt == "document":
        text, intact = (
            "\n\n".join(each["request"]["messages"][-1]["content"] for each in calls or ()),
            bool(calls),
        )
    else:
        record = ViewRecord.model_validate(tick.view)
        view = await rendered_again(known, record)
        text, intact = view.text, view.record.hash == record.hash
    as_json = None if calls is None else [dict(each) for each in calls]
    return api.InspectedTick(**dict(tick), text=text, intact=intact, calls=as_json)


async def reflect(core: Core, cortex: str, by: str, seen: int | None = None) -> Written:
    await core.charter(cortex)
    due = ReflectionDue(by=by)
    return Written(position=await core.minds.change(cortex, MIND, lambda machine: machine.note(due), seen))
