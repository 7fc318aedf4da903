"""How fast one cortex reads a backlog of letters, and how long news waits behind it.

The model is a mock on loopback that takes a fixed time for each call, and finds one fact in each letter.
"""

import argparse
import json
import random
import re
import time
from typing import Any

from aura import Cortex
from bench.endpoints import Json, serving
from bench.stacks import fresh_stack

LETTER_CHARACTERS = 800
LETTERS_IN_A_THREAD = 4
_FACT = re.compile(r"^(s\d+): The rent under (Lease \d+) is (\d+ EUR)", re.M)
_NOUNS = [
    "roof",
    "meter",
    "invoice",
    "parking",
    "heating",
    "lobby",
    "inspection",
    "insurance",
    "signage",
    "lift",
    "key",
    "window",
]
_REMARKS = (
    "We would like to discuss the {} and the {} when you have time.",
    "Our colleagues asked again about the {}, and also about the {}.",
    "Please let us know who is responsible for the {} and for the {}.",
    "Thank you for dealing with the {} so quickly, unlike the {}.",
)


def letter(number: int) -> str:
    chance, text = random.Random(number), f"The rent under Lease {number} is {1000 + number} EUR."
    while len(text) < LETTER_CHARACTERS:
        text += " " + chance.choice(_REMARKS).format(*chance.sample(_NOUNS, 2))
    return text[: LETTER_CHARACTERS - 1] + "."


def answer(request: Json, seconds: float) -> Json:
    time.sleep(seconds)
    facts = _FACT.findall(request["messages"][-1]["content"].partition("# New signals")[2])
    unsaid = {"from": None, "until": None, "mode": "stated", "replaces": None}
    claims = [
        {"sentence": label, "subject": lease, "predicate": "rent", "value": amount, **unsaid}
        for label, lease, amount in facts
    ]
    reply = {"more": [], "claims": claims, "notes": [], "close": [], "contradictions": []}
    return {"choices": [{"finish_reason": "stop", "message": {"content": json.dumps(reply)}}]}


def seconds_to_read(cortex: Cortex, **signal: Any) -> float:
    began, sent = time.monotonic(), cortex.send(**signal)
    while cortex.signal(sent.id).status == "waiting":
        time.sleep(0.1)
    return time.monotonic() - began


def measure(cortex: Cortex, count: int) -> None:
    cortex.declare_predicate("rent", "one", type="money")
    threads = count // LETTERS_IN_A_THREAD
    letters = [
        {"text": letter(n), "speaker": f"Tenant {n % threads}", "thread": f"thread {n % threads}"}
        for n in range(count)
    ]
    began = time.monotonic()
    for first in range(0, count, 1000):
        last = cortex.send_many(letters[first : first + 1000])[-1]
    cortex.signal(last.id)  # status counts only what is projected
    waits: dict[str, list[float]] = {"new": [], "important": []}
    forecast, extra = None, count
    while (own := cortex.status().cortexes[0]).waiting:
        if own.reading and own.waiting > count // 5:
            if not forecast and own.waiting < count // 2:
                forecast = time.monotonic() - began + (own.reading.seconds_left or 0)
            waits["new"].append(seconds_to_read(cortex, text=letter(extra := extra + 1)))
            old = {"occurred_at": "2020-01-01", "importance": 0.9}
            waits["important"].append(seconds_to_read(cortex, text=letter(extra := extra + 1), **old))
        time.sleep(1)
    took, ticks = time.monotonic() - began, list(cortex.ticks())
    deliveries = [(each["id"], each["start"]) for tick in ticks for each in tick.view["deliveries"]]
    print(f"{count} letters in {took:.0f} s: {count / took:.1f} a second, in {len(ticks)} ticks")
    print(f"Claims: {sum(len(each.accepted) for each in ticks)} of {extra}", end="; ")
    print(f"read twice: {len(deliveries) - len(set(deliveries))}")
    for kind, seconds in waits.items():
        if seconds:
            median = sorted(seconds)[len(seconds) // 2]
            print(f"{len(seconds)} {kind} signals: p50 {median:.1f} s, longest {max(seconds):.1f} s")
    if forecast:
        print(f"Half way, status put the end at {forecast:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--letters", type=int, default=2000)
    parser.add_argument("--call-seconds", type=float, default=2)
    parser.add_argument("--concurrency", type=int, default=8, help="AURA_READING_CONCURRENCY")
    parser.add_argument("--embedder", default="none")
    options = parser.parse_args()
    settings = {"model": "mock", "embedder": options.embedder, "reading_concurrency": options.concurrency}
    with (
        serving(lambda request: answer(request, options.call_seconds)) as url,
        fresh_stack(model_url=url, **settings),
        Cortex() as cortex,
    ):
        measure(cortex, options.letters)


if __name__ == "__main__":
    main()
