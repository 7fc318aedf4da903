"""The view: what one model call sees, rendered from its record."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from aura.domain.events.mind import ViewRecord
from aura.errors import Invalid
from aura.language.spans import Span
from aura.language.token_estimate import tokens_in
from aura.store.knowledge import Knowledge
from aura.view.blocks import Block, Passage, Section, passage_block, passage_of
from aura.view.renderers import block_of, notice_block

IDS = re.compile(r"\b(clm|itm|sig|ent)_[0-9a-f]{24}\b")
_LABELS = {"clm": "c", "itm": "i", "sig": "m", "ent": "e"}


@dataclass(frozen=True)
class RenderedView:
    record: ViewRecord
    text: str
    passages: Sequence[Passage]
    blocks: Sequence[Block]
    labels: Mapping[str, str]  # a short id in the text → the id that it stands for
    names: Sequence[str] = ()  # of the known entities that the new signals seem to be about
    name_sources: frozenset[str] = frozenset()

    @cached_property
    def sources(self) -> frozenset[str]:
        return self.name_sources.union(source for block in self.blocks for source in block.sources)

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


async def render(
    known: Knowledge, record: ViewRecord, ready: Mapping[str, Block] | None = None
) -> RenderedView:
    """`known` must stand at the record's position and time. `ready` saves rendering a block twice."""
    blocks, passages, label = [], [], 1
    for item in record.items:
        if block := (ready or {}).get(item) or await block_of(known, item):
            blocks.append(block)
    for delivery in record.deliveries:
        if delivery.id.startswith("ntc_") and (block := await notice_block(known, delivery)):
            blocks.append(block)
        if delivery.end and (passage := await passage_of(known, delivery)):
            blocks.append(passage_block(known, passage, label if record.short_ids else None))
            passages.append(passage)
            label += len(passage.sentences())
    text, labels = _composed(known, record, blocks), dict[str, str]()
    if record.short_ids:
        text, labels = _with_short_ids(text)
    record = record.model_copy(update={"hash": hashlib.sha256(text.encode()).hexdigest()})
    return RenderedView(record, text, passages, blocks, labels)


def _composed(known: Knowledge, record: ViewRecord, blocks: Sequence[Block]) -> str:
    parts = []
    for section in get_args(Section):
        if section == "Notices":
            parts.append(f"Today is {record.at.astimezone(known.zone):%Y-%m-%d %H:%M} ({known.zone.key}).")
            if record.left_out:
                counts = ", ".join(f"{count} {name}" for name, count in sorted(record.left_out.items()))
                parts.append(f"Left out of this view, at least: {counts}.")
        if lines := [block.text for block in blocks if block.section == section]:
            if section == "Earlier in the thread":
                lines.reverse()  # chosen newest first, and read oldest first
            parts.append("\n".join([f"# {section}", *lines]))
    return "\n".join(parts)


def _with_short_ids(text: str) -> tuple[str, dict[str, str]]:
    short: dict[str, str] = {}

    def label(match: re.Match[str]) -> str:
        return short.setdefault(match[0], f"{_LABELS[match[1]]}{len(short) + 1}")

    return IDS.sub(label, text), {name: full for full, name in short.items()}
