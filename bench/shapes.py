"""Reads of the shapes that real data has, each at one and at ten times its size, asked in turn.

python bench/shapes.py [hub names series senders belief]
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from http.client import HTTPConnection
from itertools import count, islice, product
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

import psycopg
from stacks import fresh_stack, superuser_url

from aura import Cortex

FIRST_DAY = date(1880, 1, 1)
ROUNDS = 9
SURNAMES = (
    "Иван Петр Сидор Смирн Кузнец Поп Волк Сокол Лебед Козл Новик Мороз Орл Павл Семён Голуб Егор Фёдор"
)
FIRST_NAMES = "Иван Пётр Сергей Андрей Алексей Дмитрий Михаил Николай Олег Павел Юрий Антон Борис Глеб Игорь"
FATHERS = (
    "Иванов Петров Сергеев Андреев Алексеев Дмитриев Михайлов Николаев Олегов Павлов Юрьев Антонов Львов"
)


class Site(NamedTuple):
    cortex: Cortex
    db: psycopg.Connection
    http: HTTPConnection
    token: str

    def get(self, path: str, **query: object) -> int:
        """The reply's size. The client is the standard library's, so that its own time hides little."""
        url = f"/v1/cortexes/default/{path}?{urlencode(query)}" if path != "readyz" else "/readyz"
        self.http.request("GET", url, headers={"Authorization": f"Bearer {self.token}"})
        body = (reply := self.http.getresponse()).read()
        assert reply.status == 200, body
        return len(body)

    def load(self, claims: Iterable[dict[str, Any]]) -> None:
        claims = iter(claims)
        while some := list(islice(claims, 1000)):
            self.cortex.send(origin="crm", claims=some)
        self.cortex.belief("Nobody", "nothing")


@contextmanager
def site() -> Iterator[Site]:
    """PostgreSQL's statistics are those of the first 100 claims, and are never renewed."""
    with (
        fresh_stack(model="none", embedder="none", rate_limit=0) as stack,
        Cortex() as cortex,
        psycopg.connect(superuser_url(stack), autocommit=True) as db,
    ):
        db.execute("ALTER SYSTEM SET autovacuum = off")
        db.execute("SELECT pg_reload_conf()")
        client = stack.state.client
        made = Site(cortex, db, HTTPConnection(urlsplit(client["AURA_URL"]).netloc), client["AURA_TOKEN"])
        made.load(claim(f"Lease {n}", "rent", n, n) for n in range(100))
        db.execute("ANALYZE")
        for n in range(100):  # so that each connection has plans made for small tables
            made.get("belief", subject=f"Lease {n}", predicate="rent")
            made.get("timeline", subject=f"Lease {n}", predicate="rent")
        yield made


def claim(subject: str, predicate: str, value: object, day: int = 0, days: int = 0) -> dict[str, Any]:
    start = FIRST_DAY + timedelta(day)
    period = {"valid_from": start, "valid_to": start + timedelta(days) if days else None}
    return {"subject": subject, "predicate": predicate, "value": value, **period}


Reads = dict[str, Callable[[], int]]


def hub(at: Site, scale: int) -> Reads:
    """One agency as the value of 2,000 claims, and another as their subject."""
    at.cortex.declare_predicate("agent", "one", type="entity")
    at.cortex.declare_predicate("lists", "many", type="entity")
    at.load(claim(f"Deal {n}", "agent", "Larkspur") for n in range(2000 * scale))
    at.load(claim("Harbour", "lists", f"Flat {n}") for n in range(2000 * scale))
    at.cortex.send(text="What is new at Larkspur and at Harbour?")
    reads: Reads = {"view": lambda: at.get("view", after="head")}
    for role, name, ends in (("value", "Larkspur", "Deal"), ("subject", "Harbour", "Flat")):
        reads |= {
            f"as {role}: graph": lambda name=name: at.get("graph", subject=name),
            f"as {role}: graph, a page": lambda name=name: at.get("graph", subject=name, limit=100),
            f"as {role}: path": lambda ends=ends: at.get("path", subject=f"{ends} 1", to=f"{ends} 1999"),
            f"as {role}: dossier": lambda name=name: at.get("dossier", subject=name),
        }
    more = count()

    def write() -> int:
        at.cortex.send(origin="crm", claims=[claim("Harbour", "lists", f"House {next(more)}")])
        return at.get("belief", subject="Nobody", predicate="nothing", after="head")

    return reads | {
        "as subject: entity, a page": lambda: at.get("entity", subject="Harbour", limit=100),
        "as subject: one more value, until it can be read": write,
    }


def names(at: Site, scale: int) -> Reads:
    """2,000 Russian full names."""
    parts = product(
        SURNAMES.split(), ("ов", "ин", "енко", "овский", "ищев", "ухин"), FIRST_NAMES.split(), FATHERS.split()
    )
    people = random.Random(1).sample(
        [f"{a}{b} {first} {father}ич" for a, b, first, father in parts], 2000 * scale
    )
    at.load(claim(name, "role", "tenant") for name in people)
    return {"suggestions": lambda: at.get("suggestions")}


def series(at: Site, scale: int) -> Reads:
    """5,000 daily values that last a day, and 500 that last until the next."""
    reads: Reads = {}
    for subject, size, days in (("Meter", 5000 * scale, 1), ("Rate", 500 * scale, 0)):
        at.cortex.declare_predicate("reading", "one", type="number")
        at.load(claim(subject, "reading", n, n, days) for n in range(size))
        asked = {"subject": subject, "predicate": "reading", "valid_at": FIRST_DAY + timedelta(size // 2)}
        reads |= {
            f"{subject}: belief": lambda asked=asked: at.get("belief", **asked),
            f"{subject}: timeline": lambda subject=subject: at.get(
                "timeline", subject=subject, predicate="reading"
            ),
        }
    earlier = {"subject": "Meter", "predicate": "reading", "known_at": at.cortex.position}
    at.load([claim("Meter", "reading", 0, -1, 1), claim("Other", "reading", 0)])
    return reads | {
        "Meter, as known earlier: belief": lambda: at.get(
            "belief", valid_at=FIRST_DAY + timedelta(2500), **earlier
        ),
        "Meter, as known earlier: timeline": lambda: at.get("timeline", **earlier),
    }


def senders(at: Site, scale: int) -> Reads:
    """30 senders, each with a value and a date of its own."""
    at.cortex.declare_predicate("price", "one", type="number")
    at.cortex.send_many(
        [{"origin": f"s{n}", "claims": [claim("Flat", "price", n, n)]} for n in range(30 * scale)]
    )
    asked = {"subject": "Flat", "predicate": "price", "limit": 1000, "after": "head"}
    return {
        "timeline, a page": lambda: at.get("timeline", **asked),
        "timeline by value, whole": lambda: at.get("timeline", by_value=True, **asked),
    }


def in_turn(reads: list[Callable[[], object]], rounds: int) -> list[float]:
    """The median of each, in milliseconds."""
    seconds: list[list[float]] = [[] for _ in reads]
    for _ in range(rounds):
        for read, taken in zip(reads, seconds, strict=True):
            began = time.perf_counter()
            read()
            taken.append(time.perf_counter() - began)
    return [statistics.median(each) * 1000 for each in seconds]


def compare(shape: Callable[[Site, int], Reads]) -> None:
    with ExitStack() as stacks:
        sites = {scale: stacks.enter_context(site()) for scale in (1, 10)}
        small, large = (shape(each, scale) for scale, each in sites.items())
        for each in sites.values():
            each.http.close()  # the gateway has dropped it as idle; it opens again by itself
        for name in small:
            sizes = [each[name]() / 1000 for each in (small, large)]
            one, ten = in_turn([small[name], large[name]], ROUNDS)
            print(
                f"{shape.__name__}, {name}: {one:.1f} and {ten:.1f} ms, {ten / one:.2f}×; "
                f"{sizes[0]:,.0f} and {sizes[1]:,.0f} kB",
                flush=True,
            )


def belief() -> None:
    with site() as at:
        at.load(claim(f"Deal {n}", "rent", n) for n in range(10_000))
        chance, sql = random.Random(1), "SELECT * FROM aura.claims WHERE id = %s"
        ids = [id for (id,) in at.db.execute("SELECT id FROM aura.claims")]
        at.db.execute("ANALYZE")
        empty, query, read = in_turn(
            [
                lambda: at.get("readyz"),
                lambda: at.db.execute(sql, [chance.choice(ids)]).fetchall(),
                lambda: at.get("belief", subject=f"Deal {chance.randrange(10_000)}", predicate="rent"),
            ],
            2000,
        )
        print(f"belief: {read:.2f} ms; route {empty:.2f}, query {query:.2f}: {read / (empty + query):.2f}×")


if __name__ == "__main__":
    shapes = {each.__name__: each for each in (hub, names, series, senders)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=[*shapes, "belief"])
    for chosen in parser.parse_args().shapes:
        belief() if chosen == "belief" else compare(shapes[chosen])
