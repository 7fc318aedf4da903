"""A fact that a person reads in a text: a reading that is confirmed from the start."""

from dataclasses import replace

from pydantic import Field

from aura.api import Written
from aura.commands import amending
from aura.commands.decisions import Ruling, commit_decision
from aura.commands.readings import signal_text
from aura.core import Core
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.installation import TokenIssued
from aura.domain.events.mind import RefusalDismissed
from aura.domain.events.reality import ClaimAsserted, ClaimConfirmed
from aura.domain.inputs import Json, Moment, Name
from aura.domain.intake import asserted
from aura.domain.knowledge.gate import may_read
from aura.domain.knowledge.periods import FOREVER
from aura.domain.knowledge.quotes import span_of
from aura.domain.mind.proposals import Quoted
from aura.domain.names import fresh_id
from aura.domain.signals import ClaimInput, Subject
from aura.errors import Conflict, Forbidden, Invalid
from aura.language.text import normal
from aura.store.knowledge import Knowledge
from aura.store.queries import documents, reviews
from aura.store.queries.documents import StoredText
from aura.store.queries.signals import require_signal


class FactRequest(Quoted):
    predicate: Name
    value: Json
    subject: Subject | None = Field(
        None, description="Default: the document, or the contract that it amends."
    )
    valid_from: Moment | None = Field(None, description="Default: the document's date.")
    valid_to: Moment | None = None


async def _claim(
    known: Knowledge, charter: CharterState, stored: StoredText, fact: FactRequest
) -> ClaimAsserted:
    span, source = span_of(fact.quote, fact.start, stored.text), signal_text(stored).source
    subject, valid_from = fact.subject, fact.valid_from
    read = (await documents.of_signals(known, [stored.id])).get(stored.id)
    if read and (frame := read.content):
        source, valid_from = (
            replace(source, occurred_at=read.stated_at),
            valid_from or frame.start_at(span[0]),
        )
        if not subject or normal(subject.name) == normal(frame.about.name):
            subject = Subject(**frame.about.model_dump())
    if not subject:
        raise Invalid("subject: is required, since this text has not been read as a document")
    said = ClaimInput(
        subject=subject,
        predicate=fact.predicate,
        value=fact.value,
        valid_from=valid_from,
        valid_to=fact.valid_to,
    )
    claim = asserted(said, fresh_id("clm"), source, span, charter, known.namer)
    return claim.model_copy(update={"provisional": True})


async def _refuse_a_twin(known: Knowledge, signal: str, claim: ClaimAsserted) -> None:
    said = (claim.subject.id, claim.predicate, claim.valid_from, claim.valid_to or FOREVER)
    for each in await documents.readings_of(known, [signal]):
        same = (each.mention, each.predicate, each.valid_from, each.valid_to) == said
        if same and each.value_hash == next(iter(claim.readings.values())) and not each.negated:
            raise Conflict("this text already has that fact; confirm it if nobody has")


async def add(core: Core, cortex: str, signal: str, fact: FactRequest, token: TokenIssued) -> Written:
    """It speaks for the text's origin. Refusals of the same predicate in that text are settled by it."""
    by = token.principal

    async def decide(known: Knowledge) -> Ruling:
        stored = await documents.stored_text(known, await require_signal(known, signal))
        if not stored or stored.echo:
            raise Invalid("signal: has no text that can be evidence")
        if not may_read(token.origins, stored.origin, stored.sent_by == by):
            raise Forbidden(f"signal: this token may read only for {', '.join(token.origins) or 'itself'}")
        charter = await core.charter(cortex)
        claim = await _claim(known, charter, stored, fact)
        await _refuse_a_twin(known, stored.id, claim)
        events: list[Event] = [claim, ClaimConfirmed(id=claim.id, by=by, sources=claim.sources)]
        events += (await amending.of_tick(known, charter, [claim], (), by)).events
        settled = await reviews.open_refusals(known, stored.id, claim.predicate)
        return Ruling(claim.id, [*events, *(RefusalDismissed(id=each, by=by) for each in settled)])

    return await commit_decision(core, cortex, decide)
