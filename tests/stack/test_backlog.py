"""A backlog is read side by side, and news goes first."""

import re
import threading

from tests.harness.peers import Status
from tests.harness.phrases import eventually, read

# One letter fills a tick, and is still too short to be read as a document.
FILLER = "Пишем вам об аренде и надеемся, что у вас всё хорошо. " * 11


def letters(count, **rest):
    return [{"id": str(n), "text": f"Letter {n} begins. {FILLER}", **rest} for n in range(count)]


def numbers_in(call):
    return [int(each) for each in re.findall(r"Letter (\d+) begins", call.view.partition("# New signals")[2])]


def progress(cortex):
    return next(each.reading for each in cortex.status().cortexes if each.name == cortex.name)


def test_calls_overlap_news_overtakes_them_and_each_thread_is_read_once_in_order(cortex, model):
    released, held, ended, early = threading.Event(), set(), set(), []

    def reply(call):
        numbers = numbers_in(call)
        early.extend(each for each in numbers if each >= 6 and each - 6 not in {*ended, *numbers})
        if numbers and min(numbers) >= 4:
            held.add(min(numbers))
            released.wait(60)
        ended.update(numbers)
        return {"claims": []}

    model.script(cortex, reply)
    cortex.send_many([each | {"thread": f"t{n % 6}"} for n, each in enumerate(letters(24))])
    try:
        eventually(lambda: len(held) >= 3)
        read(cortex, "The roof is leaking.")
        read(cortex, "The court hearing was moved.", occurred_at="2020-01-01", importance=0.9)
        so_far = progress(cortex)
        assert (so_far.total, so_far.days) == (26, 1) and so_far.read < 10 and so_far.seconds_left is not None
    finally:
        released.set()
    eventually(lambda: not list(cortex.signals(status="waiting")))
    assert sorted(each for call in model.calls(cortex) for each in numbers_in(call)) == list(range(24))
    assert (early, progress(cortex)) == ([], None)


def test_an_action_is_decided_with_every_earlier_one_in_view(cortex, model, receiver):
    cortex.declare_operation("remind", adapter="webhook", url=receiver.url, schema={"type": "object"})
    both = threading.Barrier(2, timeout=60)

    def reply(call):
        if (number := numbers_in(call)[0]) not in (2, 3) or "# Actions so far" in call.view:
            return {"claims": []}
        both.wait()
        action = {
            "operation": "remind",
            "arguments": f'{{"letter": {number}}}',
            "reason": "Due",
            "premises": [],
        }
        return {"actions": [action]}

    model.script(cortex, reply)
    cortex.send_many(letters(16))
    eventually(lambda: not list(cortex.signals(status="waiting")))
    assert (len(list(cortex.actions())), len(model.calls(cortex))) == (1, 17)


def test_a_backlog_is_told_of_beforehand_and_leaves_some_of_the_budget_for_news(stack, model, tmp_path):
    cortex = stack.cortex(daily_ticks=10)
    (file := tmp_path / "notes.txt").write_text(FILLER * 50)
    assert re.search(r"over about \d+ days", stack.cli("ingest", file, "--dry-run", cortex=cortex).stdout)
    cortex.send_many(letters(30))
    eventually(lambda: (found := progress(cortex)) and found.waits_for_budget)
    read(cortex, "The roof is leaking.")
    assert (len(list(cortex.ticks())), progress(cortex).days) == (10, 4)


def test_a_flagged_letter_is_parked_with_the_cause_and_its_thread_goes_on(cortex, model):
    flagged = Status(403, "Your input was flagged for violence")
    model.script(cortex, lambda call: flagged if "threat" in call.view else {"claims": []})
    assert "flagged for violence" in read(cortex, "This is a threat.", status="parked", thread="t").cause
    read(cortex, "Sorry about that.", thread="t")
    assert len(model.calls(cortex)) == 6
