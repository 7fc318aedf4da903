"""Chooses what goes into a view, within a hard budget of tokens."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace

from aura.domain.events.mind import Delivery, ViewRecord
from aura.language.spans import sentences
from aura.language.token_estimate import tokens_in
from aura.search.search import MAX_QUERY_CHARACTERS, search
from aura.store.knowledge import Knowledge
from aura.store.queries import documents, inbox, thread_messages
from aura.store.queries.entities import sources_of_names
from aura.store.queries.items import Pending, pending
from aura.view import candidates
from aura.view.blocks import Block, Passage, passage_block, passage_of
from aura.view.candidates import Group
from aura.view.renderers import RENDERER, block_of, notice_block
from aura.view.subjects import Subjects, subjects_of, subjects_of_notices
from aura.view.view import IDS, RenderedView, render

MIN_DELIVERY_TOKENS = 200  # that is sure to hold some of a signal
MIN_VIEW_TOKENS = 60  # that is sure to hold the frame
DELIVERED_SHARE = 0.45
DOCUMENT_SHARE = 0.75  # its frame stands in for much of what a view would recall
HEADING_SHARE = 0.65  # of the delivered share
ASKED_SHARE = 0.35
INDEX_SHARE = 0.06
RECALLED_SHARE = 0.15
MOST_RECALLED = 20
MOST_RECALLED_PASSAGES = 6
PASSAGES_FROM_BUDGET = 1200  # a smaller view is for a small model, which takes old text for new
MOST_DELIVERIES = 40
MOST_CANDIDATES = 200
_OWN_MERITS = ("words", "vector", "graph", "date")
_FRAME_TOKENS = 80  # the date, and the line that counts what was left out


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
        return heading + 1 + tokens_in(IDS.sub("c999", block.text) if self.short_ids else block.text)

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
        """Whole signals in order, while they fit. One that is too long is read a part at a time."""
        floor, deliveries, passages = self.left - allowance, list[Delivery](), list[Passage]()
        for each in waiting:
            room = self.left - floor
            if each.kind != "signal":
                delivery = Delivery(id=each.id)
                block = await notice_block(self.known, delivery)
                if deliveries and block and self.cost(block) > room:
                    break
                while block and self.cost(block) > room:
                    delivery = Delivery(id=each.id, cut=len(block.text) * 3 // 4)
                    block = await notice_block(self.known, delivery)
            else:
                passage = await self._part(each, room, allowance)
                end = passage.start + len(passage.text) if passage else each.length
                if deliveries and end < each.length:
                    break
                delivery = Delivery(id=each.id, start=each.cursor, end=end, cut=passage.cut if passage else 0)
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

    async def _part(self, signal: Pending, room: int, allowance: int) -> Passage | None:
        reach = Delivery(id=signal.id, start=signal.cursor, end=signal.cursor + 8 * max(room, 50))
        passage = await passage_of(self.known, reach)
        if passage is None:
            return None
        text, label = passage.text, 10 if self.short_ids else None
        # The heading gives way until it leaves the text its room.
        for cut in (200, 100, 50, 24):
            if (
                self.cost(passage_block(self.known, replace(passage, text=""), label))
                > allowance * HEADING_SHARE
            ):
                passage = replace(passage, cut=cut)
        ends = [each.start for each in sentences(text)[1:]]
        if reach.end >= signal.length or not ends:
            ends.append(len(text))

        def fits(end: int) -> bool:
            return self.cost(passage_block(self.known, replace(passage, text=text[:end]), label)) <= room

        fitting = bisect_left(ends, True, key=lambda end: not fits(end))
        end = ends[fitting - 1] if fitting else ends[0]
        while not fitting and end > 4 and not fits(end):  # not even one sentence fits: cut it between words
            end = text.rfind(" ", 1, end * 3 // 4) + 1 or end * 3 // 4
        return replace(passage, text=text[:end])


def _threads(passages: Sequence[Passage]) -> list[str]:
    return [each.thread_id for each in passages if each.thread_id]


async def subjects_behind(known: Knowledge, passages: Sequence[Passage]) -> Subjects:
    prose = "\n".join(f"{p.speaker or ''}\n{p.thread or ''}\n{p.opening}\n{p.text}" for p in passages)
    firsts = {each.thread_id: each.signal for each in reversed(passages) if each.thread_id}
    return await subjects_of(known, prose, [(signal, thread) for thread, signal in firsts.items()])


def query_of(passages: Sequence[Passage]) -> str:
    """What a tick searches for: the beginning of each of its new signals."""
    return "\n".join(each.text[: MAX_QUERY_CHARACTERS // len(passages)] for each in passages)


async def _recalled(
    known: Knowledge, query: str, budget: int, shown: Collection[str], threads: Sequence[str]
) -> tuple[list[str], Group]:
    """Claims, and earlier passages of other signals than those `shown`."""
    roomy = budget >= PASSAGES_FROM_BUDGET
    hits = []
    if query.strip():
        hits = (
            await search(
                known, query, MOST_RECALLED + len(shown), None if roomy else "claim", without=["reranker"]
            )
        ).items
    # A new signal finds itself, and so its neighbours, even those that a note has replaced.
    beside = [hit.id for hit in hits if hit.kind == "passage" and not any(map(hit.parts.get, _OWN_MERITS))]
    in_thread = await thread_messages.among(known, [each.partition(":")[0] for each in beside], threads)
    passages = [
        hit.id
        for hit in hits
        if hit.kind == "passage"
        and (signal := hit.id.partition(":")[0]) not in shown
        and not (hit.id in beside and signal in in_thread)
    ]
    # A text that waits its turn must first be met as a new signal.
    unread = await inbox.unread_among(known, [each.partition(":")[0] for each in passages])
    items = [f"recalled:{each}" for each in passages if each.partition(":")[0] not in unread]
    claims = [hit.id for hit in hits if hit.kind == "claim"]
    return claims[:MOST_RECALLED], Group("recalled passages", RECALLED_SHARE, items[:MOST_RECALLED_PASSAGES])


async def with_names(known: Knowledge, view: RenderedView, subjects: Subjects) -> RenderedView:
    sources = [*subjects.messages, *await sources_of_names(known, subjects.entities)]
    return replace(view, names=subjects.names, name_sources=frozenset(filter(None, sources)))


async def build(
    known: Knowledge,
    budget: int,
    short_ids: bool,
    waiting: Sequence[Pending] | None = None,
    asked: Sequence[str] = (),
) -> RenderedView:
    """`asked` holds the items that answer the model's requests for more. They go in first."""
    packing, most = _Packing(known, budget, short_ids), min(MOST_CANDIDATES, budget // 20)
    queue = await pending(known, MOST_DELIVERIES) if waiting is None else waiting
    deliverable = queue if budget >= MIN_DELIVERY_TOKENS else []
    framed = await documents.of_signals(known, (each.id for each in deliverable))
    share = DOCUMENT_SHARE if deliverable and deliverable[0].id in framed else DELIVERED_SHARE
    deliveries, passages = await packing.deliver(deliverable, max(int(budget * share), 100))
    subjects = await subjects_behind(known, passages)
    identity, rules, *standing = await candidates.standing_groups(known, most)
    reflecting = any(each.kind == "reflect" for each in queue[: len(deliveries)])
    thread = await candidates.thread_group(known, _threads(passages), passages)
    shown = {each.signal for each in passages} | {item.partition(":")[2] for item in thread.items}
    claims, recalled = await _recalled(known, query_of(passages), budget, shown, _threads(passages))
    woken_for = await subjects_of_notices(known, [each.id for each in deliveries])
    knowledge = await candidates.knowledge_groups(known, [*woken_for, *subjects.entities], claims, most)
    groups = [
        identity,
        rules,
        Group("frames", 0.2, [f"frame:{each.signal}" for each in passages if each.signal in framed]),
        Group("answers to your requests", ASKED_SHARE, list(asked)),
        *standing,
        *(await candidates.reflection_groups(known) if reflecting else ()),
        *knowledge,
        thread,
        recalled,
    ]
    for group in groups:
        await packing.fill(group, int(budget * group.share))
    for group in groups:
        await packing.fill(group, packing.left - int(budget * INDEX_SHARE))
    index = Group(
        "index",
        1,
        [f"index:{item}" for group in knowledge for item in group.items if item not in packing.items],
    )
    await packing.fill(index, budget)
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
            items=tuple(
                dict.fromkeys(item for group in (*groups, index) for item in group.items if item in taken)
            ),
            left_out={name: count for name, count in {**left_out, "unread signals": unread}.items() if count},
        )
        view = await render(known, record, packing.blocks)
        if view.tokens > budget and not packing.items:  # the counts themselves are too many
            record = record.model_copy(update={"left_out": {"items": sum(record.left_out.values())}})
            view = await render(known, record)
        if view.tokens <= budget or not packing.items:
            return await with_names(known, view, subjects)
        packing.items.pop()
