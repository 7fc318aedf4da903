"""One question to the model about a document, asked once more if the gate refuses the answer."""

from collections.abc import Callable
from typing import NamedTuple

from aura.domain.mind.proposals import Declined
from aura.errors import Invalid
from aura.llm.calls import BadReply
from aura.llm.conversation import Conversation
from aura.llm.prompt import messages
from aura.llm.schemas import Said, Schema
from aura.llm.unwrapping import answer_in


class QuestionResult(NamedTuple):
    proposals: list[Said]
    refusals: list[Declined]


async def ask(
    conversation: Conversation, prompt: str, text: str, schema: Schema, read: Callable[[Said], QuestionResult]
) -> QuestionResult:
    """Raises BadReply if neither reply holds any JSON object."""

    async def attempt(shown: str) -> QuestionResult | BadReply:
        completion = await conversation.complete(messages(prompt, shown), schema)
        try:
            answer = answer_in(completion)
            if answer.keys().isdisjoint(schema["properties"]):
                raise Invalid(f"the reply has none of {', '.join(schema['properties'])}")
            return read(answer)
        except Invalid as refusal:
            return QuestionResult([], [Declined(completion.text[:1000], refusal.detail)])
        except BadReply as failure:
            return failure

    first = await attempt(text)
    if isinstance(first, QuestionResult) and not first.refusals:
        return first
    reasons = [str(first)] if isinstance(first, BadReply) else [each.reason for each in first.refusals]
    second = await attempt(f"{text}\n\nYour last answer was refused: {' '.join(reasons)[:600]} Answer again.")
    if isinstance(first, BadReply):
        if isinstance(second, BadReply):
            raise second
        return second
    if isinstance(second, BadReply):
        return first
    # What was accepted stands. A refusal stays unless the second answer made up for it.
    done = (
        {each.get("predicate") for each in first.proposals}
        - {each.predicate for each in first.refusals}
        - {None}
    )
    again = [each for each in second.proposals if each.get("predicate") not in done]
    made = {each.get("predicate") for each in again}
    kept = [each for each in first.proposals if each.get("predicate") not in made]
    unmade = [each for each in first.refusals if each.predicate not in made]
    return QuestionResult(
        [*kept, *again], unmade + [each for each in second.refusals if each.predicate in made]
    )
