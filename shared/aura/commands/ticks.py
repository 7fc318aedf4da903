"""Commits a tick: the accepted proposals, the refusals, the cursor and the view's record, all at once."""

import base64
import hmac
import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

from aura import tracing
from aura.commands.proposals import Checks
from aura.core import Core
from aura.domain import answers
from aura.domain.answers import Refused, TickResult, Written
from aura.domain.events import Event
from aura.domain.events.base import MIND
from aura.domain.events.mind import (
    ReflectionDue,
    Refusal,
    SignalRetried,
    TickCommitted,
    TickContent,
    Usage,
    ViewRecord,
)
from aura.domain.names import Namer, fresh_id
from aura.domain.proposals import read_proposal
from aura.errors import AuraError, Conflict, Invalid, Unavailable
from aura.language.text import canonical
from aura.recall import view as views
from aura.recall.building import build
from aura.store.knowledge import Knowledge
from aura.store.queries import mind, signals


class Declined(NamedTuple):
    """A part of a model's reply that could not even be made into a proposal."""

    said: object
    reason: str


class Thought(NamedTuple):
    model: str
    prompt: Literal["full", "small", "agent"]
    by: str
    reply: str
    proposals: Sequence[object]
    usage: Usage


class Checked(NamedTuple):
    accepted: list[str]
    events: list[Event]
    refusals: list[Refusal]


async def checked(checks: Checks, proposals: Sequence[object]) -> Checked:
    events: dict[tuple[str, str], Event] = {}
    accepted, refusals = [], []
    for index, proposal in enumerate(proposals):
        if isinstance(proposal, Declined):
            refusals.append(Refusal(index=index, reason=proposal.reason, proposal=proposal.said))
            continue
        try:
            made = await checks.events_for(index, read_proposal(proposal))
        except Unavailable:
            raise
        except AuraError as refusal:
            refusals.append(Refusal(index=index, reason=refusal.detail, proposal=proposal))
            continue
        accepted.append(made[0].audit()["id"])
        for event in made:
            events.setdefault((event.name, event.audit()["id"]), event)
    return Checked(accepted, list(events.values()), refusals)


async def commit(core: Core, cortex: str, view: views.View, thought: Thought) -> TickResult:
    known, tick_id = await core.latest(cortex), fresh_id("tck")
    previous = await mind.last_tick(known.as_of(view.record.position))
    checks = Checks(known, await core.charter(cortex), view, tick_id, thought.by)
    accepted, events, refusals = await checked(checks, thought.proposals)
    tick = TickCommitted(
        id=tick_id,
        model=thought.model,
        prompt=thought.prompt,
        view=view.record,
        usage=thought.usage,
        accepted=tuple(accepted),
        refused=len(refusals),
        content=TickContent(reply=thought.reply, refusals=tuple(refusals)),
        sources=await _sources(known, view, thought, events),
    )
    position = await core.minds.change(
        cortex,
        MIND,
        lambda machine: machine.commit(tick, events, previous.id if previous else None),
    )
    rejected = [Refused(index=each.index, reason=each.reason) for each in refusals]
    return TickResult(id=tick_id, position=position, accepted=accepted, rejected=rejected)


async def _sources(
    known: Knowledge, view: views.View, thought: Thought, events: Sequence[Event]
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


async def view_for_agent(known: Knowledge, budget: int) -> answers.View:
    view = await build(known, budget, short_ids=False)
    packed = zlib.compress(view.record.model_dump_json().encode())
    token = base64.urlsafe_b64encode(_seal(known.namer, packed) + packed).decode()
    return answers.View(view=token, position=known.position, tokens=view.tokens, text=view.text)


def _seal(namer: Namer, packed: bytes) -> bytes:
    return hmac.digest(namer.key, b"view " + packed, "sha256")[:16]


async def rendered_again(known: Knowledge, record: ViewRecord) -> views.View:
    return await views.render(await known.as_seen(record.position, record.at), record)


async def commit_for_agent(
    core: Core, cortex: str, token: str, proposals: Sequence[object], model: str, by: str
) -> TickResult:
    known = await core.latest(cortex)
    try:
        raw = base64.urlsafe_b64decode(token)
    except ValueError:
        raw = b""
    if not hmac.compare_digest(raw[:16], _seal(known.namer, raw[16:])):
        raise Invalid("view: is not one that GET /view gave for this cortex")
    record = ViewRecord.model_validate_json(zlib.decompress(raw[16:]))
    view = await rendered_again(known, record)
    if view.record.hash != record.hash:
        raise Conflict("something in this view has been erased since; get a new view and decide again")
    with tracing.span(
        "tick", await signals.traces_of(known, (each.id for each in record.deliveries)), cortex=cortex
    ):
        return await commit(
            core, cortex, view, Thought(model, "agent", by, canonical(proposals), proposals, Usage())
        )


async def retry(core: Core, cortex: str, name: str, by: str) -> Written:
    known = await core.latest(cortex)
    notice = await known.db.value(
        "SELECT id FROM inbox WHERE id = %s AND cortex = %s AND kind <> 'signal' AND state = 'parked'",
        [name, cortex],
    )
    if not notice and not (await signals.signal(known, name)).text:
        raise Invalid(f"signal {name[:200]!r} has no text to read")
    retried = SignalRetried(id=notice or await signals.require_signal(known, name), by=by)
    return Written(
        id=name, position=await core.minds.change(cortex, MIND, lambda machine: machine.note(retried))
    )


async def inspected(known: Knowledge, tick: answers.Tick) -> answers.InspectedTick:
    record = ViewRecord.model_validate(tick.view)
    view = await rendered_again(known, record)
    return answers.InspectedTick(**dict(tick), text=view.text, intact=view.record.hash == record.hash)


async def reflect(core: Core, cortex: str, by: str, seen: int | None = None) -> Written:
    await core.charter(cortex)
    due = ReflectionDue(by=by)
    return Written(position=await core.minds.change(cortex, MIND, lambda machine: machine.note(due), seen))
