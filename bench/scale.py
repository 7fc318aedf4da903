"""How a read's time grows with the cortex. Two installations, small and large, are asked in turn.

python bench/scale.py belief    # 10,000 claims against 1,000,000
python bench/scale.py view      # 10,000 claims against 100,000
"""

import argparse
import random
import statistics
import time
from contextlib import ExitStack
from datetime import date, timedelta

from stacks import fresh_cortex

from aura import Cortex

PREDICATES = ("rent", "fee", "area", "term")
MONTHS = 5
CLAIMS_FOR_EACH_DEAL = len(PREDICATES) * MONTHS
LONG_SHARE = 10  # one claim in ten is a daily reading of a single meter
FIRST_DAY = date(1700, 1, 1)


def load(cortex: Cortex, claims: int) -> tuple[int, int]:
    for predicate in (*PREDICATES, "reading"):
        cortex.declare_predicate(predicate, "one", type="number")
    days = claims // LONG_SHARE
    deals = (claims - days) // CLAIMS_FOR_EACH_DEAL
    began = time.perf_counter()
    for month in range(1, MONTHS + 1):
        start = date(2026, month, 1)
        for first in range(0, deals, 500):
            signals = [
                {
                    "origin": "crm",
                    "occurred_at": start,
                    "claims": [
                        {
                            "subject": f"Deal {deal}",
                            "predicate": each,
                            "value": deal * month,
                            "valid_from": start,
                        }
                        for each in PREDICATES
                    ],
                }
                for deal in range(first, min(first + 500, deals))
            ]
            cortex.send_many(signals)
            if first % 10_000 == 0:
                cortex.belief("Meter", "reading")
    for first in range(0, days, 1000):
        periods = [(day, FIRST_DAY + timedelta(days=day)) for day in range(first, first + 1000)]
        readings = [
            {
                "subject": "Meter",
                "predicate": "reading",
                "value": n,
                "valid_from": day,
                "valid_to": day + timedelta(days=1),
            }
            for n, day in periods
        ]
        cortex.send(origin="meter", claims=readings)
    cortex.belief("Meter", "reading")
    print(f"loaded {claims:,} claims in {time.perf_counter() - began:.0f} s", flush=True)
    return deals, days


def deal_belief(cortex: Cortex, deals: int, _: int, chance: random.Random) -> None:
    deal, month = chance.randrange(deals), chance.randint(1, MONTHS)
    belief = cortex.belief(f"Deal {deal}", chance.choice(PREDICATES), valid_at=date(2026, month, 15))
    assert [side.value for side in belief.values] == [str(deal * month)]


def long_history_belief(cortex: Cortex, _: int, days: int, chance: random.Random) -> None:
    day = chance.randrange(days)
    belief = cortex.belief("Meter", "reading", valid_at=FIRST_DAY + timedelta(days=day))
    assert [side.value for side in belief.values] == [str(day)]


def view(cortex: Cortex, *_: object) -> None:
    assert "Deal 42, rent: 210" in cortex.view().text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("read", choices=["belief", "view"])
    parser.add_argument("--large", type=int)
    options = parser.parse_args()
    large, reads, rounds = {
        "belief": (1_000_000, [deal_belief, long_history_belief], 2000),
        "view": (100_000, [view], 200),
    }[options.read]
    sizes = (10_000, options.large or large)
    with ExitStack() as stacks:
        cortexes = [stacks.enter_context(fresh_cortex()) for _ in sizes]
        shapes = [load(cortex, size) for cortex, size in zip(cortexes, sizes, strict=True)]
        for cortex in cortexes:
            cortex.send(text="Please compare the rent of Deal 42, Deal 7 and Deal 301 with the Meter.")
        for read in reads:
            chance, seconds = random.Random(1), ([], [])
            for _ in range(rounds):
                for cortex, shape, taken in zip(cortexes, shapes, seconds, strict=True):
                    began = time.perf_counter()
                    read(cortex, *shape, chance)
                    taken.append(time.perf_counter() - began)
            small, big = (statistics.median(each) * 1000 for each in seconds)
            print(
                f"{read.__name__}: p50 {small:.2f} ms at {sizes[0]:,}, {big:.2f} ms at {sizes[1]:,}: "
                f"{big / small:.2f}×"
            )


if __name__ == "__main__":
    main()
