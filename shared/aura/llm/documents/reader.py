"""Takes a model through one document, and gathers what it proposes."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pydantic import TypeAdapter

from aura.domain.charter import CharterState
from aura.domain.events.charter import PredicateDeclared
from aura.domain.events.documents import Frame, Party
from aura.domain.inputs import validated
from aura.domain.knowledge.frames import frame_of
from aura.domain.knowledge.gate import THIS_DOCUMENT, SignalText, admitted
from aura.domain.mind.proposals import MAX_CHANGES, ClaimProposal, Declined, DocumentProposal
from aura.domain.names import Namer
from aura.errors import Invalid
from aura.language.references import kind_of
from aura.language.spans import Span
from aura.language.text import normal
from aura.llm.calls import BadReply
from aura.llm.conversation import Conversation
from aura.llm.documents.changes import ChangeQuestion, EffectiveQuestion, instructions
from aura.llm.documents.derived import is_multiple, with_derived
from aura.llm.documents.excerpts import Excerpt, excerpts_of
from aura.llm.documents.frame import FrameQuestion
from aura.llm.documents.questions import QuestionResult, ask
from aura.llm.documents.search import Index
from aura.llm.documents.terms import TermQuestion, evidence
from aura.llm.portability import within_limits
from aura.llm.schemas import Said, Schema, record

PARTY, SIGNED_DATE = "party", "signed_date"  # the frame answers these itself

_NO_CONTRACT = (
    "it is an addendum, but its contract could not be told, so its terms are kept under its own name"
)


class ReadingLimits(NamedTuple):
    opening_characters: int
    excerpts: int  # for each predicate
    predicates: int  # in each call


SMALL, LARGE = ReadingLimits(900, 2, 1), ReadingLimits(2000, 3, 20)

_CLAIM, _DOCUMENT = TypeAdapter(ClaimProposal), TypeAdapter(DocumentProposal)


class DocumentReader:
    def __init__(
        self,
        conversation: Conversation,
        signal: SignalText,
        charter: CharterState,
        namer: Namer,
        small: bool,
        limits: ReadingLimits,
    ) -> None:
        self._conversation, self._signal, self._charter, self._namer = conversation, signal, charter, namer
        self._small, self._limits = small, limits
        self._refusals: list[Declined] = []

    async def proposals(self, with_terms: bool = True) -> list[object]:
        """The frame, then claims, then what the gate refused twice."""
        excerpts = await asyncio.to_thread(lambda: excerpts_of(self._signal.outline))
        document = await self._frame(excerpts)
        if self._framed(document).amends:
            document |= await self._changes(document, excerpts)
        frame = self._framed(document)
        if not frame.amends and kind_of(frame.title or "") == "addendum":
            self._refusals.append(Declined(document, _NO_CONTRACT))
        self._signal = replace(self._signal, frame=frame)
        claims = list(self._from_frame(frame, excerpts))
        answered = {normal(each["predicate"]) for each in claims} | {PARTY, SIGNED_DATE} & _given(frame)
        if frame.amends:  # with a tenant of its own, it would count as one more lease
            claims = [each for each in claims if normal(each["predicate"]) in (PARTY, SIGNED_DATE)]
        if with_terms:
            terms = {name: e for name, e in self._charter.predicates.items() if e.cardinality != "each"}
            asked = [each for name, each in terms.items() if name not in answered]
            claims = with_derived(
                [*claims, *await self._terms(asked, _for_terms(frame, excerpts))], self._charter, frame
            )
        return [document, *claims, *self._refusals]

    def _framed(self, document: Said) -> Frame:
        signal = self._signal
        return frame_of(validated(_DOCUMENT, document), signal.outline, signal.source.origin, signal.name)

    async def _frame(self, excerpts: Sequence[Excerpt]) -> Said:
        signal = self._signal
        named = any(name == PARTY or each.type == "entity" for name, each in self._charter.predicates.items())
        question = FrameQuestion(signal, excerpts, self._limits.opening_characters, self._small, named)

        def read(answer: Said) -> QuestionResult:
            outcome = question.read(answer)
            self._framed(outcome.proposals[0])
            return outcome

        outcome = await ask(self._conversation, "frame", question.text, question.schema(), read)
        self._refusals += outcome.refusals
        return outcome.proposals[0] if outcome.proposals else {"kind": "document", "signal": signal.name}

    async def _ask(
        self, prompt: str, text: str, schema: Schema, read: Callable[[Said], QuestionResult]
    ) -> list[Said]:
        """One question that fails sinks no other."""
        try:
            outcome = await ask(self._conversation, prompt, text, schema, read)
        except BadReply as failure:
            outcome = QuestionResult([], [Declined({"asked": list(schema["properties"])}, str(failure))])
        self._refusals += outcome.refusals
        return outcome.proposals

    async def _changes(self, document: Said, excerpts: Sequence[Excerpt]) -> Said:
        preamble = _preamble_end(self._framed(document))
        changes: list[Said] = []
        found = list(instructions(self._signal.outline, preamble))
        for question in (ChangeQuestion(*each, self._signal.outline) for each in found[:MAX_CHANGES]):
            changes += await self._ask("change", question.text, question.schema(), question.read)
        if max(len(found), len(changes)) > MAX_CHANGES:
            self._refusals.append(Declined({}, f"only its first {MAX_CHANGES} changes of clauses were read"))
        wordings = [(each["start"], each["start"] + len(each["quote"])) for each in changes]
        body = [each for each in excerpts if each.span.end > preamble]
        # A date inside an instruction is that change's own.
        effective = EffectiveQuestion([each for each in body if not _touches(each.span, wordings)])
        days = []
        if effective.dates:
            days = await self._ask("effective", effective.text, effective.schema(), effective.read)
        return {"changes": changes[:MAX_CHANGES], **(days[0] if days else {})}

    def _from_frame(self, frame: Frame, excerpts: Sequence[Excerpt]) -> Iterator[Said]:
        """The date, the parties, and each role that a party's defined term names."""

        def claim(predicate: PredicateDeclared, value: str, at: tuple[int, int]) -> Said:
            around = (each.span for each in excerpts if each.span.start <= at[0] and at[1] <= each.span.end)
            span = next(around, Span.of(self._signal.text, *at))
            subject = frame.subject.name if frame.amends else THIS_DOCUMENT
            said = {
                "subject": subject,
                "predicate": predicate.content.name,
                "value": value,
                "valid_from": frame.date,
            }
            return {"kind": "claim", "signal": self._signal.name, **said, **evidence(span)}

        for name, predicate in self._charter.predicates.items():
            if name == SIGNED_DATE and frame.date and predicate.type == "date":
                yield claim(predicate, frame.date, frame.spans["date"])
            elif name == SIGNED_DATE and frame.date:
                yield claim(predicate, self._signal.text[slice(*frame.spans["date"])], frame.spans["date"])
            elif predicate.type in ("entity", "text"):
                for party in frame.parties:
                    if name == PARTY or _has_role(party, predicate):
                        yield claim(predicate, party.spelling.name, party.span)

    async def _terms(
        self, predicates: Sequence[PredicateDeclared], excerpts: Sequence[Excerpt]
    ) -> list[Said]:
        def search() -> list[TermQuestion]:
            index = Index(excerpts)
            # The day on which an addendum takes effect is no date of the contract.
            effective = self._signal.frame.effective if self._signal.frame else None
            found = ((each, index.search(each, self._limits.excerpts, effective)) for each in predicates)
            return [TermQuestion(self._signal.name, each, hits, self._small) for each, hits in found if hits]

        questions, claims = await asyncio.to_thread(search), list[Said]()
        # Asked one thing at a time, a model gives a start date for the end too. So each value answers
        # one question, and those whose words stand nearest to their values go first.
        questions.sort(key=lambda each: -each.nearness)
        taken: set[tuple[str, Span]] = set()
        for batch in _batches(questions, self._limits.predicates):
            left = (each.without(taken) for each in batch)
            if not (some := [each for each in left if each]):
                continue
            shown = sorted({each for one in some for each in one.excerpts}, key=lambda each: each.span.start)
            lines = [*_lines(shown), "", "Find:", *(each.line for each in some)]
            schema = _schema_of(some)
            claims += await self._ask("terms", "\n".join(lines), schema, partial(self._answers, some))
            taken.update(*(each.taken for each in some))
        order = list(self._charter.predicates)
        return sorted(claims, key=lambda each: order.index(normal(each["predicate"])))

    def _answers(self, questions: Sequence[TermQuestion], answer: Said) -> QuestionResult:
        outcome = QuestionResult([], [])
        for question in questions:
            try:
                claims = list(question.claims(answer.get(question.name)))
            except Invalid as refusal:
                outcome.refusals.append(Declined(answer.get(question.name), refusal.detail, question.name))
                continue
            for claim in claims:
                try:
                    if not is_multiple(claim, self._charter):
                        admitted(validated(_CLAIM, claim), self._signal, self._charter, self._namer)
                    outcome.proposals.append(claim)
                except Invalid as refusal:
                    outcome.refusals.append(
                        Declined(claim, f"{question.name}: {refusal.detail}", question.name)
                    )
        return outcome


def _schema_of(questions: Sequence[TermQuestion]) -> Schema:
    return record(**{each.name: each.schema() for each in questions})


def _batches(questions: Sequence[TermQuestion], most: int) -> Iterator[list[TermQuestion]]:
    """As many to a call as one strict schema can hold."""
    batch: list[TermQuestion] = []
    for question in questions:
        if batch and (len(batch) == most or not within_limits(_schema_of([*batch, question]))):
            yield batch
            batch = []
        batch.append(question)
    if batch:
        yield batch


def _lines(excerpts: Sequence[Excerpt]) -> Iterator[str]:
    """Users' text never starts a line, so it cannot pose as a part of the question."""
    for excerpt in excerpts:
        heading = " ".join(excerpt.heading.split())
        yield (
            f"- [{heading}] {excerpt.shown}"
            if heading and heading not in excerpt.shown
            else f"- {excerpt.shown}"
        )


def _given(frame: Frame) -> set[str]:
    """An addendum's own date and parties are never the contract's."""
    return {
        name for name, found in ((PARTY, frame.parties), (SIGNED_DATE, frame.date)) if found or frame.amends
    }


def _has_role(party: Party, predicate: PredicateDeclared) -> bool:
    said = predicate.content
    names = {
        normal(each) for each in (said.name.replace("_", " "), *said.phrases, *said.description.split(","))
    }
    return any(normal(term) in names for term in party.called)


def _preamble_end(frame: Frame) -> int:
    early = [frame.spans[field][1] for field in ("title", "amends") if field in frame.spans]
    first_party = [min(each.span[1] for each in frame.parties)] if frame.parties else []
    return max([*early, *(each for each in first_party if each < max(early, default=0) + 600)], default=0)


def _touches(span: Span, stretches: Sequence[tuple[int, int]]) -> bool:
    return any(start < span.end and span.start < end for start, end in stretches)


def _for_terms(frame: Frame, excerpts: Sequence[Excerpt]) -> Sequence[Excerpt]:
    """In an addendum, code applies the edits and deletions, and the opening says nothing new."""
    if not frame.amends:
        return excerpts
    done = [(0, _preamble_end(frame)), *(each.span for each in frame.changes if each.action != "replace")]
    return [each for each in excerpts if not _touches(each.span, done)]
