"""Has a cortex read one text, and gathers what its ticks made of it."""

import time
from typing import Any, NamedTuple

from aura import Cortex, api

_POLL_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 1800


class Read(NamedTuple):
    claims: list[api.Claim]
    refusals: list[dict[str, Any]]
    seconds: list[float]  # of the model's call, for each tick
    parked: bool
    tokens: int
    requests: list[dict[str, Any]]


def read(cortex: Cortex, **signal: object) -> Read:
    earlier = {tick.id for tick in cortex.ticks(after="head")}
    sent, deadline = cortex.send(**signal), time.monotonic() + _LONGEST_WAIT_SECONDS
    while (status := cortex.signal(sent.id).status) == "waiting":
        if time.monotonic() > deadline:
            troubles = {each.paused for each in cortex.status().cortexes if each.paused}
            raise SystemExit(f"a text was not read in {_LONGEST_WAIT_SECONDS} s: {'; '.join(troubles)}")
        time.sleep(_POLL_SECONDS)
    ticks = [tick for tick in cortex.ticks(after="head") if tick.id not in earlier]
    accepted = dict.fromkeys(each for tick in ticks for each in tick.accepted if each.startswith("clm_"))
    return Read(
        [cortex.claim(each) for each in accepted],
        [refusal for tick in ticks for refusal in tick.refusals or ()],
        [tick.usage["seconds"] for tick in ticks],
        status == "parked",
        sum(tick.usage["prompt_tokens"] + tick.usage["completion_tokens"] for tick in ticks),
        [call["request"] for tick in ticks for call in cortex.tick(tick.id).calls or ()],
    )
