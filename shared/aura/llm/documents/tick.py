"""The tick that reads a document."""

import re

from aura.commands.readings import signal_text
from aura.commands.ticks import Thought
from aura.domain.access import MODEL
from aura.domain.charter import CharterState
from aura.domain.events.mind import Delivery, ViewRecord
from aura.domain.mind.proposals import Declined
from aura.language.outline import MAX_HEADING_CHARACTERS
from aura.language.references import find_references, kind_of
from aura.llm.conversation import Conversation
from aura.llm.documents.reader import LARGE, SMALL, DocumentReader
from aura.store.knowledge import Knowledge
from aura.store.queries.documents import StoredText
from aura.view.blocks import Block
from aura.view.renderers import RENDERER
from aura.view.subjects import subjects_of
from aura.view.view import RenderedView

TITLE_REACH_CHARACTERS = 600
LIST_REACH_CHARACTERS = 2000
CLAUSE_REACH_CHARACTERS = 20_000

_CLAUSE_NUMBER = re.compile(r"[0-9]{1,2}(?:\.[0-9]{1,2}){1,3}")
_CLAUSE = re.compile(rf"(?<![\w.]){_CLAUSE_NUMBER.pattern}\.?\s+[A-ZА-ЯЁ][^\W\dA-ZА-ЯЁ]")

_NO_VOCABULARY = (
    "no predicate is declared, so only what the document is was read. Declare some, as with"
    " `aura predicate load contracts`, and have it read again"
)


def view_of(known: Knowledge, signal: StoredText, small: bool) -> RenderedView:
    """The calls are recorded whole, so this view only says how far the signal has been read.

    A large model goes on to read all of the text in ordinary ticks, for what nobody declared.
    """
    end = len(signal.text) if small and not _is_a_list(signal.text) else 0
    record = ViewRecord(
        position=known.position,
        at=known.valid_at,
        renderer=RENDERER,
        short_ids=True,
        deliveries=(Delivery(id=signal.id, end=end),),
        items=(),
    )
    return RenderedView(record, "", [], [Block("New signals", "", frozenset([signal.id]))], {})


def _is_a_list(text: str) -> bool:
    """Notes about several contracts have no one subject. One that cites others has a title or clauses."""
    if len(_CLAUSE.findall(text[:CLAUSE_REACH_CHARACTERS])) > 1:
        return False
    lines = (each.strip() for each in text[:TITLE_REACH_CHARACTERS].splitlines())
    if any(
        kind_of(each) and len(each) <= MAX_HEADING_CHARACTERS and not each.endswith(".") for each in lines
    ):
        return False
    found = find_references(text[:LIST_REACH_CHARACTERS])
    # After a heading such as "Subject of the Agreement", a clause's number looks like a contract's.
    numbered = [each for _, each in found if each.number and not _CLAUSE_NUMBER.fullmatch(each.number)]
    return len({each.normal_number for each in numbered if each.kind == "contract"}) > 1


async def read_document(
    conversation: Conversation,
    known: Knowledge,
    charter: CharterState,
    signal: StoredText,
    small: bool,
    brief: bool = False,
) -> Thought:
    """With `brief`, a large model gets a small one's short questions."""
    subjects = await subjects_of(known, signal.text[:LIST_REACH_CHARACTERS], [])
    reader = DocumentReader(
        conversation,
        signal_text(signal).with_names(subjects.aliases),
        charter,
        known.namer,
        small,
        SMALL if small or brief else LARGE,
    )
    proposals = await reader.proposals(with_terms=not _is_a_list(signal.text))
    if small and not charter.predicates and not _is_a_list(signal.text):
        proposals.append(Declined({}, _NO_VOCABULARY))
    replies = "\n".join(each.reply for each in conversation.calls)
    return Thought(
        conversation.model, "document", MODEL, replies, proposals, conversation.usage, conversation.calls
    )
