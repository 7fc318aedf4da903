"""Changes to working state. A tick's proposals and a person's commands pass the same checks."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import combinations
from typing import Any, NamedTuple

from aura.api import Item, Written
from aura.commands import obligations, review
from aura.commands.citations import cited, sources_of
from aura.commands.decisions import Ruling, commit_decision
from aura.core import Core
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.base import Reason
from aura.domain.events.mind import ItemAccepted, ItemClosed, ItemContent, ItemOpened, Watch
from aura.domain.events.reality import Spelling
from aura.domain.inputs import at_field
from aura.domain.knowledge.beliefs import by_value
from aura.domain.knowledge.entities import mention_of
from aura.domain.knowledge.periods import FOREVER, Period
from aura.domain.mind.items import PARENTS, SCORED, outcome_for
from aura.domain.mind.proposals import (
    Closing,
    IntentionProposal,
    ItemProposal,
    MergeProposal,
    NoteProposal,
    ObligationProposal,
    PredictionProposal,
    WakeProposal,
)
from aura.domain.names import OWN_ORIGIN, fresh_id
from aura.errors import Conflict, Forbidden, Invalid
from aura.language.dates import parse_deadline, parse_moment
from aura.store.knowledge import Knowledge
from aura.store.queries import claims, entities, items, thread_messages
from aura.store.queries.distinctions import distinguished
from aura.store.reality import Matter
from aura.store.register.due import item as item_or_occurrence


class Author(NamedTuple):
    by: str
    tick: str | None  # none for a person
    sources: tuple[str, ...]
    seen: int  # the position that the author decided from


async def opened(
    known: Knowledge, charter: CharterState, proposal: ItemProposal, author: Author
) -> list[Event]:
    """The new item, then the closing of each note that it replaces."""
    due = (
        None
        if isinstance(proposal, ObligationProposal) and proposal.is_scheduled
        else _due(proposal, charter)
    )
    if proposal.parent:
        parent = await items.item(known, proposal.parent)
        if parent.kind not in PARENTS or parent.state != "open":
            raise Invalid(f"parent: must be an open {', '.join(PARENTS[:-1])} or {PARENTS[-1]}")
    if proposal.kind == "recheck" and not proposal.premises:
        raise Invalid("premises: must name the claim to check again")
    own = {"sources": author.sources} | await _particulars(known, proposal, due, author)
    content = ItemContent(text=proposal.text, details=own.pop("details", {}))
    await _refuse_a_twin(known, proposal.kind, content, due)
    soonest = known.valid_at + timedelta(seconds=charter.settings.min_wake_seconds if author.tick else 0)
    alarm = min(filter(None, [due, own.pop("changes_at", None)]), default=None)
    item = ItemOpened(
        id=fresh_id("itm"),
        kind=proposal.kind,
        by=author.by,
        tick=author.tick,
        parent=proposal.parent,
        due=due,
        fires_at=alarm and max(alarm, soonest),
        premises=tuple(proposal.premises),
        wakes=proposal.kind == "goal" and not author.tick,
        content=content,
        **own,
    )
    why = Reason(reason=f"replaced by {item.id}")
    older = [each for each in item.replaces if each.startswith("itm_")]
    return [
        item,
        *(
            ItemClosed(id=each, by=author.by, tick=author.tick, outcome="replaced", content=why)
            for each in older
        ),
    ]


def _due(proposal: ItemProposal, charter: CharterState) -> datetime | None:
    if isinstance(proposal, WakeProposal):
        with at_field("at"):
            return parse_moment(proposal.at, charter.zone)[0]
    with at_field("due"):
        return parse_deadline(proposal.due, charter.zone) if proposal.due else None


async def _particulars(
    known: Knowledge, proposal: ItemProposal, due: datetime | None, author: Author
) -> dict[str, Any]:
    match proposal:
        case ObligationProposal() if proposal.is_scheduled:
            schedule = await obligations.schedule_of(known, proposal)
            return obligations.particulars(proposal.debtor, proposal.creditor, schedule)
        case ObligationProposal():
            return {"details": {"debtor": proposal.debtor, "creditor": proposal.creditor}}
        case PredictionProposal():
            if due and due <= known.valid_at:
                raise Invalid("due: is past, and a prediction must be about what is still to come")
            return {"probability": proposal.probability}
        case IntentionProposal() if proposal.when:
            subject = mention_of(Spelling(**proposal.when.subject.model_dump()), known.namer)
            watch = Watch(subject=subject, predicate=known.namer.predicate(proposal.when.predicate))
            when = {"subject": proposal.when.subject.name, "predicate": proposal.when.predicate}
            return await _watching(known, watch, author.seen, due) | {"details": {"when": when}}
        case MergeProposal():
            found = {
                each.id: each for each in [await entities.require(known, name) for name in proposal.entities]
            }
            if len(found) < 2:
                raise Conflict("these are one entity already")
            apart = await distinguished(known)
            if any(frozenset(pair) in apart for pair in combinations(found, 2)):
                raise Conflict("a person has decided that these are different entities")
            return {"entities": tuple(sorted(found)), "details": {"entities": sorted(found)}}
        case NoteProposal():
            return await _replaced(known, proposal, author)
    return {}


async def _watching(known: Knowledge, watch: Watch, seen: int, due: datetime | None) -> dict[str, Any]:
    """The fold sees the commits that come later. A change since the view, or one already dated,
    needs a timer.
    """
    timelines = []
    for then in (known.as_of(seen), known):
        matter = Matter(tuple(await then.would_join(watch.subject)), watch.predicate, "stated")
        ahead = Period(known.valid_at)
        timelines.append(by_value((await then.ledger(matter, ahead)).history.timeline(ahead)))
    before, now = (
        [(period, {(w.value, w.negated) for w in held.words}) for period, held in each] for each in timelines
    )
    if before != now:
        return {"changes_at": known.valid_at}
    edges = [edge for period, _ in now for edge in period if known.valid_at < edge < FOREVER]
    return {"watch": watch, "changes_at": None if due else min(edges, default=None)}


async def _replaced(known: Knowledge, note: NoteProposal, author: Author) -> dict[str, Any]:
    if not note.replaces and not note.premises:
        raise Invalid("a note must cite what it sums up, in `replaces` or `premises`")
    replaces, threads, sources = [], set(), set(author.sources)
    for cited_id in dict.fromkeys(note.replaces):
        if not (found := await thread_messages.replaceable(known, cited_id)):
            raise Invalid(f"replaces: {cited_id[:80]!r} is neither a signal nor an open note")
        replaces.append(found.id)
        threads.add(found.thread_id)
        sources.update(found.sources)
    if len(threads) > 1:
        raise Invalid("replaces: must all be of one thread")
    return {
        "replaces": tuple(replaces),
        "thread": next(iter(threads), None),
        "sources": tuple(sorted(sources)),
    }


async def _refuse_a_twin(known: Knowledge, kind: str, content: ItemContent, due: datetime | None) -> None:
    if twin := await items.open_twin(known, kind, content, due):
        raise Conflict(f"the same {kind} is already open, as {twin}")


async def closed(
    known: Knowledge, item_id: str, closing: Closing, author: Author, inferred: Sequence[str] = ()
) -> ItemClosed:
    """`inferred` names the claims that the same tick has inferred, which the projections do not hold yet."""
    item = await item_or_occurrence(known, item_id)
    if item.state == "closed":
        raise Conflict(f"the {item.kind} {item_id} is closed already{_decided_by(item)}")
    if author.tick and item.state == "open" and "schedule" in (item.details or {}):
        raise Forbidden("only a person, or a payment, may settle an obligation that a person has accepted")
    if item.kind == "rule" and item.state == "open" and author.tick:
        raise Forbidden("only a person may repeal a standing rule")
    outcome = outcome_for(item.kind, closing.outcome)
    if outcome in SCORED:
        stored = (await claims.claims_by_id(known, closing.premises)).values()
        own = {
            *inferred,
            *(
                claim.id
                for claim in stored
                if claim.origin == OWN_ORIGIN or claim.mode != "stated" or claim.position <= item.position
            ),
        }
        if not set(closing.premises) - own:
            raise Invalid(
                "premises: a prediction is resolved against evidence; cite a later, "
                "stated claim that shows it"
            )
    elif item.kind == "prediction" and author.tick:
        raise Forbidden("only a person may void a prediction, or a model could drop those that it got wrong")
    return ItemClosed(
        id=item_id,
        by=author.by,
        tick=author.tick,
        outcome=outcome,
        premises=tuple(closing.premises),
        content=Reason(reason=closing.reason),
        sources=author.sources,
    )


async def _person(known: Knowledge, by: str, premises: Sequence[str]) -> Author:
    return Author(by, None, sources_of(await cited(known, premises, "premises")), known.position)


async def add(core: Core, cortex: str, proposal: ItemProposal, by: str) -> Written:
    if isinstance(proposal, MergeProposal):
        raise Invalid("kind: a person need not propose a merge; make it with POST /merges or `aura merge`")

    async def decide(known: Knowledge) -> Ruling:
        events = await opened(
            known, await core.charter(cortex), proposal, await _person(known, by, proposal.premises)
        )
        return Ruling(events[0].audit()["id"], events)

    return await commit_decision(core, cortex, decide)


async def close(core: Core, cortex: str, item_id: str, closing: Closing, by: str) -> Written:
    async def decide(known: Knowledge) -> Ruling:
        return Ruling(
            item_id, [await closed(known, item_id, closing, await _person(known, by, closing.premises))]
        )

    return await commit_decision(core, cortex, decide)


async def accept(core: Core, cortex: str, item_id: str, by: str, start: str | None = None) -> Written:
    """Put a proposed rule or obligation in force, or make a proposed merge."""

    async def decide(known: Knowledge) -> Ruling:
        item = await items.item(known, item_id)
        if item.state != "proposed" or item.details is None:
            state = "erased" if item.details is None else item.state
            raise Conflict(f"the {item.kind} {item_id} is {state}, and waits for nobody{_decided_by(item)}")
        first = obligations.first_day(known, start, "from") if start else None
        if first:
            if not (repeat := item.details.get("schedule", {}).get("repeat")):
                raise Invalid(f"from: only an obligation that repeats has one, and this {item.kind} does not")
            obligations.check_days(known, repeat, first)
        events: list[Event] = [ItemAccepted(id=item_id, by=by, start=first)]
        if item.kind == "merge":
            merge = await review.merged(
                known, await core.charter(cortex), item.details["entities"], f"accepted {item_id}", by
            )
            done = ItemClosed(
                id=item_id, by=by, outcome="done", content=Reason(reason=f"merged as {merge.about}")
            )
            events += [done, *merge.events]
        return Ruling(item_id, events)

    return await commit_decision(core, cortex, decide)


def _decided_by(item: Item) -> str:
    steps = [step for step in item.steps if step.event in (ItemAccepted.name, ItemClosed.name)]
    return f": {steps[-1].by} decided" if steps else ""
