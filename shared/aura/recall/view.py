"""The view: what one model call sees, within a hard budget of tokens."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from aura.domain.errors import Invalid
from aura.domain.events.mind import Delivery, ViewRecord
from aura.domain.spans import Span, sentences
from aura.recall.blocks import RENDERER, Block, Passage, block_of, passage_block, passage_of
from aura.recall.candidates import Group, Pending, entities_in, knowledge_groups, pending, standing_groups
from aura.recall.tokens import tokens_in
from aura.store.knowledge import Knowledge

SMALLEST_BUDGET = 200
DELIVERED_SHARE = 0.45
MOST_DELIVERIES = 40
MOST_CANDIDATES = 200
_FRAME_TOKENS = 80  # the date, and the line that says what was left out

# What changes least comes first, so that a model's prefix cache can serve it.
_SECTIONS = (
    "Identity",
    "Predicates",
    "Operations",
    "Working state",
    "Actions so far",
    "Open contradictions",
    "Known",
    "Refused at the last tick",
    "Notices",
    "New signals",
)
_IDS = re.compile(r"\b(clm|itm)_[0-9a-f]{24}\b")


@dataclass(frozen=True)
class View:
    record: ViewRecord
    text: str
    passages: Sequence[Passage]
    sources: frozenset[str]
    labels: Mapping[str, str]  # a short id in the text → the id that it stands for
    names: Sequence[str] = ()  # of the known entities that the new signals seem to be about

    @cached_property
    def tokens(self) -> int:
        return tokens_in(self.text)

    @cached_property
    def sentences(self) -> dict[str, tuple[Passage, Span]]:
        found = [(passage, sentence) for passage in self.passages for sentence in passage.sentences()]
        return {f"s{label}": each for label, each in enumerate(found, 1)}

    def labelled(self, prefix: str) -> list[str]:
        return [label for label in self.labels if label.startswith(prefix)]

    def meant(self, label: object, field: str) -> str:
        if not isinstance(label, str) or label not in self.labels:
            raise Invalid(f"{field}: {str(label)[:40]!r} is not in the view")
        return self.labels[label]

    def shown(self, kind: str) -> list[str]:
        return [item.partition(":")[2] for item in self.record.items if item.startswith(f"{kind}:")]


async def render(known: Knowledge, record: ViewRecord, ready: Mapping[str, Block] | None = None) -> View:
    """`known` must stand at the record's position and time. `ready` saves rendering a block twice."""
    blocks, passages, label = [], [], 1
    notices = [f"notice:{each.id}" for each in record.deliveries if each.id.startswith("ntc_")]
    for item in (*record.items, *notices):
        if block := (ready or {}).get(item) or await block_of(known, item):
            blocks.append(block)
    for delivery in record.deliveries:
        if delivery.end and (passage := await passage_of(known, delivery)):
            blocks.append(passage_block(known, passage, label if record.short_ids else None))
            passages.append(passage)
            label += len(passage.sentences())
    text, labels = _composed(known, record, blocks), dict[str, str]()
    if record.short_ids:
        text, labels = _with_short_ids(text)
    record = record.model_copy(update={"hash": hashlib.sha256(text.encode()).hexdigest()})
    return View(
        record, text, passages, frozenset(source for block in blocks for source in block.sources), labels
    )


def _composed(known: Knowledge, record: ViewRecord, blocks: Sequence[Block]) -> str:
    parts = []
    for section in _SECTIONS:
        if section == "Notices":
            parts.append(f"Today is {record.at.astimezone(known.zone):%Y-%m-%d %H:%M} ({known.zone.key}).")
            if record.left_out:
                counts = ", ".join(f"{count} {name}" for name, count in sorted(record.left_out.items()))
                parts.append(f"Left out of this view, at least: {counts}.")
        if lines := [block.text for block in blocks if block.section == section]:
            parts.append("\n".join([f"# {section}", *lines]))
    return "\n".join(parts)


def _with_short_ids(text: str) -> tuple[str, dict[str, str]]:
    short: dict[str, str] = {}

    def label(match: re.Match[str]) -> str:
        return short.setdefault(match[0], f"{match[1][0]}{len(short) + 1}")

    return _IDS.sub(label, text), {name: full for full, name in short.items()}


class _Packing:
    def __init__(self, known: Knowledge, budget: int, short_ids: bool) -> None:
        self.known = known
        self.short_ids = short_ids
        self.left = budget - _FRAME_TOKENS
        self.blocks: dict[str, Block] = {}
        self.empty: set[str] = set()
        self.items: list[str] = []
        self._sections: set[str] = set()

    def cost(self, block: Block) -> int:
        heading = 0 if block.section in self._sections else tokens_in(f"# {block.section}\n")
        return heading + 1 + tokens_in(_IDS.sub("c999", block.text) if self.short_ids else block.text)

    def spend(self, block: Block) -> None:
        self.left -= self.cost(block)
        self._sections.add(block.section)

    async def block(self, item: str) -> Block | None:
        if item not in self.blocks and item not in self.empty:
            if block := await block_of(self.known, item):
                self.blocks[item] = block
            else:
                self.empty.add(item)
        return self.blocks.get(item)

    async def fill(self, group: Group, allowance: int) -> None:
        floor, misses = max(0, self.left - allowance), 0
        for item in group.items:
            if item in self.items or not (block := await self.block(item)):
                continue
            if self.left - self.cost(block) >= floor:
                self.spend(block)
                self.items.append(item)
            elif (misses := misses + 1) > 3:
                break

    async def deliver(
        self, waiting: Sequence[Pending], allowance: int
    ) -> tuple[list[Delivery], list[Passage]]:
        """Whole signals while they fit, in order. One that is too long is read from its cursor,
        a part a tick.
        """
        floor, deliveries, passages = self.left - allowance, list[Delivery](), list[Passage]()
        for each in waiting:
            room = self.left - floor
            if each.kind != "signal":
                block = await self.block(f"notice:{each.id}")
                if deliveries and block and self.cost(block) > room:
                    break
                delivery = Delivery(id=each.id)
            else:
                passage = await self._part(each, room)
                end = passage.start + len(passage.text) if passage else each.length
                if deliveries and end < each.length:
                    break
                delivery = Delivery(id=each.id, start=each.cursor, end=end)
                block = (
                    passage_block(self.known, passage, 10 if self.short_ids else None) if passage else None
                )
                if deliveries and block and self.cost(block) > room:
                    break
                passages += filter(None, [passage])
            deliveries.append(delivery)
            if block:
                self.spend(block)
            if delivery.end < each.length:
                break
        return deliveries, passages

    async def _part(self, signal: Pending, room: int) -> Passage | None:
        reach = Delivery(id=signal.id, start=signal.cursor, end=signal.cursor + 8 * max(room, 50))
        passage = await passage_of(self.known, reach)
        if passage is None:
            return None
        text, label = passage.text, 10 if self.short_ids else None
        ends = [each.start for each in sentences(text)[1:]]
        if reach.end >= signal.length or not ends:
            ends.append(len(text))

        def fits(end: int) -> bool:
            return self.cost(passage_block(self.known, replace(passage, text=text[:end]), label)) <= room

        fitting = bisect_left(ends, True, key=lambda end: not fits(end))
        end = ends[fitting - 1] if fitting else ends[0]
        while not fitting and end > 20 and not fits(end):  # not even one sentence fits: cut it between words
            end = text.rfind(" ", 10, end * 3 // 4) + 1 or end * 3 // 4
        return replace(passage, text=text[:end])


async def build(
    known: Knowledge, budget: int, short_ids: bool, waiting: Sequence[Pending] | None = None
) -> View:
    packing, most = _Packing(known, budget, short_ids), min(MOST_CANDIDATES, budget // 20)
    queue = await pending(known, MOST_DELIVERIES) if waiting is None else waiting
    deliveries, passages = await packing.deliver(queue, max(int(budget * DELIVERED_SHARE), 100))
    prose = "\n".join(f"{p.speaker or ''}\n{p.thread or ''}\n{p.opening}\n{p.text}" for p in passages)
    entities = await entities_in(known, prose, [each.thread_id for each in passages if each.thread_id])
    groups = [*await standing_groups(known, most), *await knowledge_groups(known, entities, most)]
    for group in groups:
        await packing.fill(group, int(budget * group.share))
    for group in groups:
        await packing.fill(group, budget)
    unread = len(queue) - sum(sent.end >= each.length for sent, each in zip(deliveries, queue, strict=False))
    while True:
        taken = set(packing.items)
        left_out = {
            g.name: max(g.total, len(g.items)) - len((taken | packing.empty) & set(g.items)) for g in groups
        }
        record = ViewRecord(
            position=known.position,
            at=known.valid_at,
            renderer=RENDERER,
            short_ids=short_ids,
            deliveries=tuple(deliveries),
            items=tuple(item for group in groups for item in group.items if item in taken),
            left_out={name: count for name, count in {**left_out, "unread signals": unread}.items() if count},
        )
        view = await render(known, record, packing.blocks)
        if view.tokens <= budget or not packing.items:
            return replace(view, names=[entity.name for entity in entities if entity.name])
        packing.items.pop()
