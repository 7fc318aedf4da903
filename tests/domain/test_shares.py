import asyncio

import pytest

from aura.deadlines import off_the_clock, within
from aura.errors import Unavailable
from aura.store.shares import Shares


async def asking(shares, cortex, count):
    tasks = [asyncio.create_task(shares.take(cortex)) for _ in range(count)]
    await asyncio.sleep(0)
    return tasks


async def test_each_busy_cortex_leaves_connections_for_the_next():
    shares = Shares(8)
    asked = [await asking(shares, cortex, 10) for cortex in "abcd"]
    assert [sum(task.done() for task in tasks) for tasks in asked] == [4, 2, 1, 1]
    for task in (task for tasks in asked for task in tasks):
        task.cancel()


async def test_a_reader_that_gives_up_loses_no_connection():
    shares = Shares(2)
    await shares.take("a")
    waiting, granted, last = await asking(shares, "a", 3)
    waiting.cancel()
    shares.give_back("a")
    granted.cancel()  # after it was given the connection, and before it woke
    await asyncio.wait_for(last, 5)
    assert waiting.cancelled() and granted.cancelled()


async def test_only_time_on_the_clock_counts():
    async def waits():
        with off_the_clock():
            await asyncio.sleep(0.4)
        return "done"

    assert await within(0.2, waits()) == "done"
    with pytest.raises(Unavailable, match=r"stopped after 0\.2 s"):
        await within(0.2, asyncio.Event().wait())
