"""Loads real revisions publication by publication, then asks about random pairs of valid and known time.

python bench/vintages.py covid_vintages.csv
"""

import argparse
import csv
import random
import statistics
import sys
import time
from bisect import bisect_right
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from stacks import fresh_cortex

KEYS = ("geo_value", "time_value", "version")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("--questions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with options.csv.open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["version"])
    predicates = [column for column in rows[0] if column not in KEYS]
    publications, revisions = defaultdict(list), defaultdict(list)
    for row in rows:
        for predicate in predicates:
            value = None if row[predicate] in ("", "NA") else row[predicate]
            day = date.fromisoformat(row["time_value"])
            period = {"valid_from": day, "valid_to": day + timedelta(days=1)}
            publications[row["version"]].append(
                {"subject": row["geo_value"], "predicate": predicate, "value": value, **period}
            )
            revisions[row["geo_value"], predicate, day].append((row["version"], value))

    with fresh_cortex() as cortex:
        for predicate in predicates:
            cortex.declare_predicate(predicate, "one", type="number")
        positions, costs = {}, []
        for version, claims in publications.items():
            began = time.perf_counter()
            for start in range(0, len(claims), 5000):
                cortex.send(origin="publisher", occurred_at=version, claims=claims[start : start + 5000])
            cortex.belief("nobody", predicates[0])  # waits until the publication can be queried
            positions[version] = cortex.position
            costs.append((time.perf_counter() - began, len(claims)))

        chance, wrong, seconds = random.Random(options.seed), 0, []
        keys, versions = list(revisions), list(positions)
        for number in range(options.questions):
            subject, predicate, day = key = chance.choice(keys)
            # Most dates drawn blindly fall before the day was first published, so those are one in ten.
            earliest = 0 if number % 10 == 0 else versions.index(revisions[key][0][0])
            version = chance.choice(versions[earliest:])
            published = bisect_right(revisions[key], version, key=lambda each: each[0])
            expected = ("held", [exact(revisions[key][published - 1][1])]) if published else ("unknown", [])
            moment = f"{day}T{chance.randrange(24):02}:00:00Z"
            began = time.perf_counter()
            belief = cortex.belief(subject, predicate, valid_at=moment, known_at=positions[version])
            seconds.append(time.perf_counter() - began)
            wrong += (belief.status, [exact(side.value) for side in belief.values]) != expected

    def per_claim(part: list[tuple[float, int]]) -> float:
        return sum(cost for cost, _ in part) / sum(count for _, count in part)

    fifth = len(costs) // 5
    print(
        f"{sum(count for _, count in costs):,} claims in {len(costs)} publications, "
        f"{sum(cost for cost, _ in costs):.0f} s"
    )
    print(
        "write cost of a claim, by fifth of the history, µs:",
        *(f"{per_claim(costs[i * fifth : (i + 1) * fifth]) * 1e6:.0f}" for i in range(5)),
    )
    print(f"{options.questions:,} questions, {wrong} wrong, p50 {statistics.median(seconds) * 1000:.1f} ms")
    sys.exit(bool(wrong))


def exact(value: str | None) -> Decimal | None:
    return None if value is None else Decimal(value)


if __name__ == "__main__":
    main()
