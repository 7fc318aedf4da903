"""Runs past ticks on another model, through the same checks, and commits nothing."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field

from aura.commands.proposals import Checks
from aura.core import Core
from aura.domain.access import MODEL
from aura.domain.events import Event
from aura.domain.events.actions import ActionProposed
from aura.domain.events.base import CHARTER
from aura.domain.events.mind import ItemClosed, ItemOpened
from aura.domain.events.reality import ClaimAsserted, ContradictionReported
from aura.domain.knowledge.claim_text import moment_text, value_text
from aura.errors import Unavailable
from aura.language.text import canonical
from aura.llm.calls import BadReply, Outage
from aura.llm.conversation import Conversation
from aura.llm.documents.tick import read_document, view_of
from aura.llm.endpoint import Endpoint
from aura.llm.thinking import Thinking
from aura.store.knowledge import Knowledge
from aura.store.queries.documents import stored_text
from aura.store.queries.mind import ticks_after
from aura.view.builder import subjects_behind, with_names
from aura.view.view import render


@dataclass
class Difference:
    tick: str
    model: str  # the one that made the tick
    same: list[str] = field(default_factory=list)
    only_then: list[str] = field(default_factory=list)
    only_now: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    failure: str | None = None


async def replay(
    core: Core, cortex: str, endpoint: Endpoint, small: bool, since: int, last: int
) -> AsyncIterator[Difference]:
    latest = await core.latest(cortex)
    for past in await ticks_after(latest, since, last):
        tick, model = past.id, past.model
        if past.erased:
            yield Difference(tick, model, failure="a part of its view has been erased")
            continue
        record = past.view.model_copy(update={"short_ids": True})
        known = await latest.as_seen(record.position, record.at)
        charter = await core.charters.as_of(cortex, CHARTER, record.position)
        conversation = Conversation(endpoint)
        try:
            if past.prompt == "document" and (signal := await stored_text(known, record.deliveries[0].id)):
                view = view_of(known, signal, small)
                thought = await read_document(conversation, known, charter, signal, small)
            else:
                view = await render(known, record)
                view = await with_names(known, view, await subjects_behind(known, view.passages))
                thought = await Thinking(conversation, charter, small, view).thought(known)
        except Outage as outage:
            raise Unavailable(str(outage)) from None
        except BadReply as failure:
            yield Difference(tick, model, failure=str(failure))
            continue
        checks = Checks(known, charter, view, tick, MODEL)
        await checks.take(thought.proposals)
        commit = await core.commit_at(cortex, past.position)
        then, now = (
            _decisions(known, (entry.event for entry in commit.entries)),
            _decisions(known, checks.events.values()),
        )
        yield Difference(
            tick,
            model,
            sorted(then & now),
            sorted(then - now),
            sorted(now - then),
            [each.reason for each in checks.refusals],
        )


def _decisions(known: Knowledge, events: Iterable[Event]) -> set[str]:
    """Each as a line that leaves out what differs between any two runs: fresh ids, and reasons."""
    lines = set()
    for event in events:
        match event:
            case ClaimAsserted() if event.content and not event.revises:
                said = event.content
                period = " to ".join(
                    moment_text(each, known.zone) for each in (event.valid_from, event.valid_to) if each
                )
                value = f"{'not ' * event.negated}{value_text(said.value)}"
                lines.add(
                    f"claim: {said.subject.name}, {said.predicate}: {value} ({event.mode}, "
                    f"{'undated' if event.undated else period})"
                )
            case ItemOpened() if event.content:
                lines.add(f"{event.kind}: {event.content.text}")
            case ItemClosed():
                lines.add(f"close: {event.id} as {event.outcome}")
            case ActionProposed() if event.content:
                lines.add(f"action: {event.operation} {canonical(event.content.arguments)}")
            case ContradictionReported():
                lines.add(f"contradiction: {', '.join(event.claims)}")
    return lines
