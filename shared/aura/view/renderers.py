"""Renders each item of a view from its id alone, so that a past view can be rendered again."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from aura.api import Claim, Occurrence
from aura.domain.events.mind import Delivery
from aura.domain.knowledge.claim_status import flags
from aura.domain.knowledge.claim_text import claim_line, moment_text, value_text
from aura.errors import NotFound
from aura.language.text import canonical, shortened
from aura.store.knowledge import Knowledge
from aura.store.queries import (
    actions,
    claim_ids,
    claims,
    contradictions,
    documents,
    items,
    mind,
    passages,
    timelines,
    view_items,
)
from aura.store.queries.paging import Slice
from aura.store.register import due
from aura.view.blocks import Block, Section, one_line

RENDERER = 1  # goes up whenever the same ids would render to another text
LONGEST_QUOTE = 200
LONGEST_MESSAGE = 300
LONGEST_NOTICE = 500
MOST_SIDES = 6
MOST_REFUSALS = 5
MOST_STRETCHES = 20

_HINTS = {
    "compact": Block("Earlier in the thread", "This thread is long: replace its messages with a note."),
    "unfound": Block("You asked for", "Nothing was found for one of your requests."),
}
OCCASIONS = {
    "wake": "It is time",
    "changed": "The belief that this waited for has changed",
    "goal": "A new goal",
}
_REFLECT = (
    "Nothing is new. Reflect: sum long threads up, and propose merges, "
    "rules and re-checks where they are due."
)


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
    identity = (await known.settings_at(known.position)).get("identity")
    return Block("Identity", one_line(identity or "", 4000))


async def _predicate(known: Knowledge, predicate: str) -> Block:
    name, value_type, cardinality, description = await view_items.predicate(known, predicate)
    return Block(
        "Predicates",
        one_line(f"{name} ({cardinality} {value_type}){': ' if description else ''}{description}"),
    )


async def _operation(known: Knowledge, name: str) -> Block:
    operation = await view_items.operation(known, name)
    schema = operation.arguments_schema
    return Block(
        "Operations",
        one_line(f"{name}: {operation.description} Arguments: {canonical(schema.get('properties', schema))}"),
    )


async def _item(known: Knowledge, item_id: str) -> Block:
    item = await due.item(known, item_id)
    details = item.details or {}
    marks = [
        f"{details['debtor']} owes {details['creditor']}" if "debtor" in details else None,
        "when {subject}, {predicate} changes".format(**details["when"]) if "when" in details else None,
        None if item.probability is None else f"probability {item.probability}",
        item.due and f"{'overdue since' if item.overdue else 'due'} {moment_text(item.due, known.zone)}",
        details.get("schedule", {}).get("repeat") if not item.due else None,
        isinstance(item, Occurrence) and item.outstanding and f"{value_text(item.outstanding)} unpaid",
        item.parent and f"in {item.parent}",
        "not in force until a person accepts it" if item.state == "proposed" else None,
    ]
    text = (
        f"{item.id} {item.kind}: {item.text or '(erased)'}{''.join(f' ({each})' for each in marks if each)}"
    )
    section: Section = "Standing rules" if (item.kind, item.state) == ("rule", "open") else "Working state"
    section = "Earlier in the thread" if item.replaces else section
    sources = await view_items.sources(known, "items", item_id.partition("@")[0])
    if isinstance(item, Occurrence):
        sources |= await _claim_sources(known, [*item.premises, *item.payments])
    return Block(section, one_line(text + _marks(item.flags), 5000), sources)


async def _text_of(known: Knowledge, section: Section, signal: str, start: int | None) -> Block:
    if not (found := await passages.said(known, signal, start, LONGEST_MESSAGE + 1)):
        raise NotFound(signal)
    who, written, text = found
    text = shortened(text, LONGEST_MESSAGE) if start is None else text
    return Block(
        section,
        one_line(f"{signal} {who}, {written.astimezone(known.zone).date()}: {text}"),
        frozenset([signal]),
    )


async def _message(known: Knowledge, signal: str) -> Block:
    return await _text_of(known, "Earlier in the thread", signal, None)


async def _passage(known: Knowledge, passage: str) -> Block:
    signal, _, start = passage.partition(":")
    return await _text_of(known, "You asked for", signal, int(start))


async def _recalled(known: Knowledge, passage: str) -> Block:
    return (await _passage(known, passage))._replace(section="Recalled")


async def _timeline(known: Knowledge, claim_id: str) -> Block:
    claim = await claims.claim(known, claim_id)
    matter = await known.matter_of((await known.placed([claim_id]))[claim_id])
    page = await timelines.timeline(known, matter, Slice(0, MOST_STRETCHES))
    lines, shown = [one_line(f"The timeline of {claim.subject}, {claim.predicate}:")], [claim_id]
    for stretch in page.items:
        sides = [side.claims[-1] for side in (*stretch.values, *stretch.denied)][:MOST_SIDES]
        values = "; ".join(
            f"{each.id} {'not ' * each.negated}{value_text(each.value)} [{each.origin}]" for each in sides
        )
        until = f" until {moment_text(stretch.end, known.zone)}" if stretch.end else ""
        lines.append(
            one_line(
                f"- from {moment_text(stretch.start, known.zone)}{until}, {stretch.status}: {values}", 600
            )
        )
        shown += [each.id for each in sides]
    return Block(
        "You asked for",
        "\n".join(lines + ["- and more"] * bool(page.next)),
        await _claim_sources(known, shown),
    )


async def _index(known: Knowledge, item: str) -> Block:
    """Names a belief that was left out, without its value, so that the model can ask for it."""
    kind, _, thing = item.partition(":")
    if kind == "contradiction":
        thing = (await contradictions.contradiction(known, thing)).claims[0]
    claim = await claims.claim(known, thing)
    text = one_line(
        f"{claim.id}: {claim.subject}, {claim.predicate}{' (disputed)' * (kind == 'contradiction')}", 150
    )
    return Block("Left out", text, await _claim_sources(known, [thing]))


async def _stale(known: Knowledge, claim_id: str) -> Block:
    said = (await claims.claim(known, claim_id)).stated_at.date()
    block = await _claim(known, claim_id)
    return block._replace(section="For reflection", text=f"Not confirmed since {said}: {block.text}")


async def _alike(known: Knowledge, mentions: str) -> Block:
    ids = mentions.split(":")
    names = await view_items.names(known, ids)
    if len(names) < len(ids):
        raise NotFound(mentions)
    named_by = await claim_ids.first_about(known, ids)
    text = one_line("These names look alike: " + "; ".join(f"{each} {names[each]}" for each in ids))
    return Block("For reflection", text, await _claim_sources(known, named_by))


async def _frame(known: Knowledge, signal: str) -> Block:
    found = (await documents.of_signals(known, [signal])).get(signal)
    if not (found and (frame := found.content)):
        raise NotFound(signal)
    parties = (" = ".join([*each.called, each.spelling.name]) for each in frame.parties)
    read = dict.fromkeys(each.content["predicate"] for each in await documents.readings_of(known, [signal]))
    lines = [
        f"Name: {frame.subject.name}" + f", dated {frame.date}" * bool(frame.date),
        f"Its terms have the subject: {frame.about.name}",
        f"Parties: {'; '.join(parties) or 'none found'}",
        f"Already read, so make no claim of: {', '.join(read) or 'nothing'}",
    ]
    return Block("The document", "\n".join(map(one_line, lines)), frozenset([signal]))


async def _hint(_: Knowledge, name: str) -> Block:
    return _HINTS[name]


async def _action(known: Knowledge, action_id: str) -> Block:
    action = await actions.action(known, action_id)
    cause = next((f" ({step.reason})" for step in reversed(action.steps) if step.reason), "")
    text = (
        f"{action.operation} {shortened(canonical(action.arguments), 300)}: "
        f"{action.state}{shortened(cause, 200)}"
    )
    return Block("Actions so far", one_line(text), await view_items.sources(known, "actions", action_id))


async def _refusals(known: Knowledge, tick_id: str) -> Block:
    refusals = (await mind.tick(known, tick_id)).refusals or []
    lines = [
        one_line(f"{shortened(canonical(each['proposal']), 160)}: {each['reason']}", 400) for each in refusals
    ]
    return Block(
        "Refused at the last tick",
        "\n".join(lines[:MOST_REFUSALS]),
        await view_items.sources(known, "ticks", tick_id),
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


async def _notice(known: Knowledge, notice: str) -> tuple[str, frozenset[str]]:
    """What a notice says, and the signals whose content shows in it."""
    _, _, kind, about = notice.split("_", 3)
    if kind == "reflect":
        return _REFLECT, frozenset()
    if kind == "lost":
        lost = await items.item(known, about)
        return f"A {lost.kind} was erased with the signal that it came from.", frozenset()
    if kind in OCCASIONS:
        item = await _item(known, about.replace("+", "@"))
        return f"{OCCASIONS[kind]}: {item.text}", item.sources
    claim = (await claims.claims_by_id(known, [about])).get(about)
    state = " and ".join(flags(await known.troubles_of(about))) or f"no longer {kind}"
    text = f"Something rests on this claim, which is now {state}: "
    if not claim:
        return text + about, frozenset()
    return text + _claim_text(known, claim), await _claim_sources(known, [about])


async def notice_block(known: Knowledge, delivery: Delivery) -> Block | None:
    """A notice at the length that its delivery allows. None where its subject is gone."""
    with suppress(NotFound):
        text, sources = await _notice(known, delivery.id)
        return Block("Notices", shortened(text, delivery.cut or LONGEST_NOTICE), sources)
    return None


_RENDERERS: dict[str, Callable[[Knowledge, str], Awaitable[Block]]] = {
    "identity": _identity,
    "predicate": _predicate,
    "operation": _operation,
    "item": _item,
    "action": _action,
    "refusals": _refusals,
    "claim": _claim,
    "contradiction": _contradiction,
    "message": _message,
    "passage": _passage,
    "recalled": _recalled,
    "timeline": _timeline,
    "index": _index,
    "stale": _stale,
    "alike": _alike,
    "frame": _frame,
    "hint": _hint,
}


async def block_of(known: Knowledge, item: str) -> Block | None:
    """`item` is 'kind:id'. None where there is nothing to show, as after an erasure."""
    kind, _, thing = item.partition(":")
    with suppress(NotFound):
        block = await _RENDERERS[kind](known, thing)
        return block if block.text else None
    return None
