"""The register at 10,000 and at 100,000 contracts with ten predicates.

python bench/register.py reads    # a first page at both sizes; a grouped sum against plain SQL
python bench/register.py load     # the bulk load alone, to set beside another checkout's
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import date, timedelta
from functools import partial

import psycopg
from stacks import fresh_stack, superuser_url

from aura import Cortex

TYPES = {
    "tenant": "entity",
    "landlord": "entity",
    "rent": "money",
    "deposit": "money",
    "area": "number",
    "payment_day": "number",
    "start_date": "date",
    "end_date": "date",
    "manager": "text",
    "status": "text",
}
ROUNDS = 31
PLAIN_SUM = "SELECT tenant, currency, count(*), sum(rent) FROM answers GROUP BY tenant, currency"


def terms(chance: random.Random, contracts: int) -> dict[str, object]:
    start, rent = date(2024, 1, 1) + timedelta(days=chance.randrange(700)), chance.randrange(1000, 900_000)
    currency = chance.choice(["RUB", "RUB", "RUB", "EUR"])
    return {
        "tenant": f"Tenant {chance.randrange(contracts // 20)}",
        "landlord": f"Landlord {chance.randrange(200)}",
        "rent": f"{rent} {currency}",
        "deposit": f"{2 * rent} {currency}",
        "area": chance.randrange(20, 3000),
        "payment_day": chance.randint(1, 28),
        "start_date": start,
        "end_date": start + timedelta(days=chance.randrange(365, 1825)),
        "manager": f"Manager {chance.randrange(15)}",
        "status": chance.choice(["active", "draft", "ended"]),
    }


def load(cortex: Cortex, contracts: int) -> list[dict[str, object]]:
    for name, kind in TYPES.items():
        cortex.declare_predicate(name, "one", type=kind)
    chance = random.Random(1)
    rows, began = [terms(chance, contracts) for _ in range(contracts)], time.perf_counter()
    for first in range(0, contracts, 200):
        claims = [
            [
                {"subject": f"Deal {n}", "predicate": name, "value": value, "valid_from": "2024-01-01"}
                for name, value in rows[n].items()
            ]
            for n in range(first, min(first + 200, contracts))
        ]
        cortex.send_many([{"origin": "crm", "claims": each} for each in claims])
        if first % 5000 == 0:
            cortex.belief("Deal 0", "rent")
    cortex.belief("Deal 0", "rent")
    print(
        f"{contracts:,} contracts: "
        f"{contracts * len(TYPES) / (time.perf_counter() - began):,.0f} claims a second",
        flush=True,
    )
    return rows


def in_turn(*reads: Callable[[], object]) -> list[float]:
    """The median milliseconds of each."""
    taken: list[list[float]] = [[] for _ in reads]
    for _ in range(ROUNDS):
        for read, own in zip(reads, taken, strict=True):
            began = time.perf_counter()
            read()
            own.append(1000 * (time.perf_counter() - began))
    return [statistics.median(each) for each in taken]


def reads(cortexes: list[Cortex], url: str, rows: list[dict[str, object]]) -> None:
    for name, where in (
        ("a quarter's ends", ["end_date>=2027-01-01", "end_date<=2027-03-31"]),
        ("all later ends", ["end_date>=2027-01-01"]),
        ("two columns", ["end_date>=2027-01-01", "status=active"]),
    ):
        pages = [
            partial(each.register, "tenant,rent,end_date", where=where, order_by="-rent") for each in cortexes
        ]
        small, large = in_turn(*pages)
        print(
            f"first page, {name}: {small:.0f} ms, and {large:.0f} ms at ten times the size: "
            f"{large / small:.2f}×"
        )
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("CREATE TABLE answers (tenant text, rent numeric, currency text)")
        with db.cursor().copy("COPY answers FROM STDIN") as copy:
            for row in rows:
                copy.write_row([row["tenant"], *str(row["rent"]).split()])
        db.execute("VACUUM ANALYZE answers")
        grouped = partial(cortexes[-1].register, group_by="tenant", sum="rent")
        first = grouped().items[0]
        right = db.execute(
            "SELECT sum(rent)::text FROM answers WHERE tenant = %s GROUP BY currency ORDER BY currency",
            [first.key],
        )
        assert [each["amount"] for each in first.sums["rent"]] == [each for (each,) in right]
        plain, ours = in_turn(lambda: db.execute(PLAIN_SUM).fetchall(), grouped)
        print(f"grouped sum: {ours:.0f} ms, and {plain:.0f} ms on a plain table: {ours / plain:.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["reads", "load"])
    parser.add_argument("--contracts", type=int, default=100_000)
    options = parser.parse_args()
    with ExitStack() as running:
        cortexes = []
        for size in [options.contracts // 10] * (options.measure == "reads") + [options.contracts]:
            stack = running.enter_context(fresh_stack(embedder="none", model="none"))
            cortexes.append(running.enter_context(Cortex()))
            rows = load(cortexes[-1], size)
        if options.measure == "reads":
            reads(cortexes, superuser_url(stack), rows)


if __name__ == "__main__":
    main()
