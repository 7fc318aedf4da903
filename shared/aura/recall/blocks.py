"""The pieces of a view. Each is rendered from its id alone, so a past view can be rendered again."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from aura.domain.answers import Claim
from aura.domain.errors import NotFound
from aura.domain.events.mind import Delivery
from aura.domain.phrasing import claim_line, moment_text
from aura.domain.spans import Span, sentences
from aura.domain.standing import flags
from aura.domain.text import canonical, shortened
from aura.store.knowledge import Knowledge
from aura.store.queries import actions, claims, contradictions, mind

RENDERER = 1  # goes up whenever the same ids would render to another text
LONGEST_QUOTE = 200
MOST_SIDES = 6
MOST_REFUSALS = 5


@dataclass(frozen=True, slots=True)
class Passage:
    """The stretch of a signal that a view delivers."""

    signal: str
    name: str
    origin: str
    speaker: str | None
    thread: str | None
    thread_id: str | None
    action: str | None
    occurred_at: datetime
    length: int
    opening: str
    start: int
    text: str

    def sentences(self) -> list[Span]:
        return [
            Span(each.start + self.start, each.end + self.start, each.text) for each in sentences(self.text)
        ]


class Block(NamedTuple):
    section: str
    text: str
    sources: frozenset[str] = frozenset()  # the signals whose content shows in the text


def one_line(text: str, longest: int = 2000) -> str:
    """Users' text never starts a line of the view, so it cannot pose as a section."""
    return shortened(" ".join(text.split()), longest)


async def passage_of(known: Knowledge, delivery: Delivery) -> Passage | None:
    found = await known.db.all(
        Passage,
        """SELECT id AS signal, name, origin, speaker, thread, thread_id, action, occurred_at, length,
                  left(text, 120) AS opening, %(start)s AS start, substr(text, %(start)s + 1,
                  %(end)s - %(start)s) AS text
           FROM signals WHERE id = %(id)s AND text IS NOT NULL""",
        delivery.model_dump(),
    )
    return next(iter(found), None)


def passage_block(known: Knowledge, passage: Passage, first_label: int | None) -> Block:
    """With a label, numbered sentences for a model to point at. With none, the text for an agent to quote."""
    about = [f"from {passage.origin}", f"written {passage.occurred_at.astimezone(known.zone).date()}"]
    about += [
        f"{label} {value}"
        for label, value in (("speaker", passage.speaker), ("thread", passage.thread))
        if value
    ]
    if passage.start:
        about.append(f'continues the text that begins "{passage.opening}"')
    if first_label is None:
        about.insert(0, f"id {canonical(passage.name)}")
        lines = [f"> {line}" for line in passage.text.splitlines()]
    else:
        lines = [
            f"s{label}: {one_line(each.text)}" for label, each in enumerate(passage.sentences(), first_label)
        ]
    return Block(
        "New signals",
        "\n".join([one_line(f"Signal {', '.join(about)}:"), *lines]),
        frozenset([passage.signal]),
    )


async def _sources(known: Knowledge, table: str, thing: str) -> frozenset[str]:
    return frozenset(await known.db.value(f"SELECT sources FROM {table} WHERE id = %s", [thing]) or ())


async def _claim_sources(known: Knowledge, ids: list[str]) -> frozenset[str]:
    return frozenset(source for each in (await known.placed(ids)).values() for source in each.sources)


def _claim_text(known: Knowledge, claim: Claim) -> str:
    quotes = "".join(
        f' "{one_line(each.quote, LONGEST_QUOTE)}"' for each in claim.evidence if each.start is not None
    )
    return one_line(
        f"{claim.id}: {shortened(claim_line(claim, known.zone), 500)} "
        f"[{claim.origin}]{quotes}{_marks(claim.flags)}"
    )


def _marks(marks: list[str]) -> str:
    return "".join(f" ({mark.replace('_', ' ')})" for mark in marks)


async def _identity(known: Knowledge, _: str) -> Block:
    identity = await known.db.value(
        "SELECT settings ->> 'identity' FROM cortexes WHERE cortex = %(cortex)s AND position <= %(position)s"
        " ORDER BY position DESC LIMIT 1",
        known.bind(),
    )
    return Block("Identity", one_line(identity or "", 4000))


async def _predicate(known: Knowledge, predicate: str) -> Block:
    ((name, value_type, cardinality, description),) = await known.db.rows(
        "SELECT name, type, cardinality, description FROM predicates WHERE id = %s AND position <= %s"
        " ORDER BY position DESC LIMIT 1",
        [predicate, known.position],
    )
    return Block(
        "Predicates",
        one_line(f"{name} ({cardinality} {value_type}){': ' if description else ''}{description}"),
    )


async def _operation(known: Knowledge, name: str) -> Block:
    operation = await known.db.value(
        "SELECT operation FROM operations "
        "WHERE cortex = %(cortex)s AND id = %(id)s AND position <= %(position)s"
        " ORDER BY position DESC LIMIT 1",
        known.bind(id=name),
    )
    schema = operation["arguments_schema"]
    return Block(
        "Operations",
        one_line(
            f"{name}: {operation['description']} Arguments: {canonical(schema.get('properties', schema))}"
        ),
    )


async def _item(known: Knowledge, item_id: str) -> Block:
    item = (await mind.items_by_id(known, [item_id]))[item_id]
    due = f" (due {moment_text(item.due, known.zone)})" if item.due else ""
    text = one_line(f"{item.id} {item.kind}: {item.text or '(erased)'}{due}{_marks(item.flags)}", 4200)
    return Block("Working state", text, await _sources(known, "items", item_id))


async def _action(known: Knowledge, action_id: str) -> Block:
    action = await actions.action(known, action_id)
    cause = next((f" ({step.reason})" for step in reversed(action.steps) if step.reason), "")
    text = (
        f"{action.operation} {shortened(canonical(action.arguments), 300)}: "
        f"{action.state}{shortened(cause, 200)}"
    )
    return Block("Actions so far", one_line(text), await _sources(known, "actions", action_id))


async def _refusals(known: Knowledge, tick_id: str) -> Block:
    refusals = (await mind.tick(known, tick_id)).refusals or []
    lines = [
        one_line(f"{shortened(canonical(each['proposal']), 160)}: {each['reason']}", 400) for each in refusals
    ]
    return Block(
        "Refused at the last tick", "\n".join(lines[:MOST_REFUSALS]), await _sources(known, "ticks", tick_id)
    )


async def _claim(known: Knowledge, claim_id: str) -> Block:
    claim = await claims.claim(known, claim_id)
    return Block("Known", _claim_text(known, claim), await _claim_sources(known, [claim_id]))


async def _contradiction(known: Knowledge, contradiction_id: str) -> Block:
    found = await contradictions.contradiction(known, contradiction_id)
    # One claim for each position taken: repeats add no weight, and must not crowd the other side out.
    sides = list(
        {canonical([side.predicate, side.value, side.negated]): side for side in found.sides}.values()
    )
    lines = ["These claims disagree:", *(f"- {_claim_text(known, side)}" for side in sides[:MOST_SIDES])]
    if len(sides) > MOST_SIDES:
        lines.append(f"- and {len(sides) - MOST_SIDES} more values")
    return Block("Open contradictions", "\n".join(lines), await _claim_sources(known, found.claims))


async def _notice(known: Knowledge, notice: str) -> Block:
    _, _, kind, about = notice.split("_", 3)
    if kind == "wake":
        item = (await mind.items_by_id(known, [about]))[about]
        return Block(
            "Notices",
            one_line(f"It is time: {item.text or '(erased)'}", 500),
            await _sources(known, "items", about),
        )
    claim = (await claims.claims_by_id(known, [about])).get(about)
    state = " and ".join(flags(await known.troubles_of(about))) or f"no longer {kind}"
    text = (
        f"Something rests on this claim, which is now {state}: "
        f"{_claim_text(known, claim) if claim else about}"
    )
    return Block(
        "Notices", shortened(text, 500), await _claim_sources(known, [about]) if claim else frozenset()
    )


_RENDERERS: dict[str, Callable[[Knowledge, str], Awaitable[Block]]] = {
    "identity": _identity,
    "predicate": _predicate,
    "operation": _operation,
    "item": _item,
    "action": _action,
    "refusals": _refusals,
    "claim": _claim,
    "contradiction": _contradiction,
    "notice": _notice,
}


async def block_of(known: Knowledge, item: str) -> Block | None:
    """`item` is 'kind:id'. None where there is nothing to show, as after an erasure."""
    kind, _, thing = item.partition(":")
    with suppress(NotFound):
        block = await _RENDERERS[kind](known, thing)
        return block if block.text else None
    return None
