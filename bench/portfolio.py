"""Asks questions across 80 invented leases, and checks each answer against plain Python over the same data.

python bench/portfolio.py [--part tune] [--no-model]
"""

import argparse
import operator
import random
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from contextlib import ExitStack
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from contracts import embedded_model
from endpoints import cached, first_choices, serving
from stacks import fresh_stack

from aura import Cortex, api
from aura_services.embedded.stack import LOCAL_MODEL_SETTINGS

TODAY = "2026-11-18"
MONTHS = ("2026-03", "2026-04", "2026-05")
PARTIES = {
    "RUB": (
        ["ООО «Вереск»", "ООО «Северный Ветер»", "АО «Сапсан»"],
        ["ООО «Речной Двор»", "ООО «Лесная Плаза»"],
    ),
    "EUR": (["Larkspur Studio Ltd", "Brightwater Foods Ltd"], ["Harbour Estates Ltd"]),
}
SIGNS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

Leases = dict[str, dict[str, str]]


def invented() -> tuple[Leases, dict[str, int]]:
    """The leases, and how many of the three months each has paid."""
    chance, leases = random.Random(7), {}
    for number in range(101, 181):
        currency = chance.choice(["RUB", "RUB", "EUR"])
        rent = chance.randrange(20, 90) * (10_000 if currency == "RUB" else 100)
        signed = date(2024, 6, 1) + timedelta(days=chance.randrange(560))
        leases[f"Договор {number}/25" if currency == "RUB" else f"Lease L-{number}"] = {
            "tenant": chance.choice(PARTIES[currency][0]),
            "landlord": chance.choice(PARTIES[currency][1]),
            "rent": f"{rent} {currency}",
            "deposit": f"{2 * rent} {currency}",
            "area": str(chance.randrange(30, 900)),
            "signed_date": str(signed),
            "start_date": str(signed + timedelta(days=30)),
            "end_date": str(date(2026, 12, 1) + timedelta(days=chance.randrange(700))),
        }
    return leases, {name: chance.choice([0, 1, 2, 3, 3, 3, 3, 3]) for name in leases}


def load(cortex: Cortex, leases: Leases, paid: dict[str, int]) -> None:
    cortex.configure(daily_ticks=0)
    cortex.load_predicates("contracts")
    for name, terms in leases.items():
        said = [(*each, terms["signed_date"]) for each in terms.items()]
        said += [("payment", terms["rent"], f"{month}-04") for month in MONTHS[: paid[name]]]
        cortex.send(
            origin="crm",
            claims=[{"subject": name, "predicate": p, "value": v, "valid_from": at} for p, v, at in said],
        )
    for origin, law in (("crm", "England"), ("contract", "Ireland")):
        cortex.send(
            origin=origin,
            claims=[{"subject": name, "predicate": "governing_law", "value": law, "valid_from": "2026"}],
        )
    cortex.track_rents(f"{MONTHS[0]}-01", day=5)


def _split(value: str) -> tuple[str, Any]:
    """Its currency, and what it is compared by."""
    figure, _, currency = value.partition(" ")
    return (currency, Decimal(figure)) if figure.isdigit() else ("", value)


def _holds(value: str, sign: str, operand: str) -> bool:
    (unit, own), (wanted, other) = _split(value), _split(operand)
    return unit == wanted and SIGNS[sign](own, other)


def right_answer(question: dict[str, Any], leases: Leases, paid: dict[str, int]) -> object:
    if "source" in question:
        return question["source"]
    if "unpaid" in question:
        return sorted(name for name in leases if paid[name] <= MONTHS.index(question["unpaid"]))
    rows = {
        name: terms
        for name, terms in leases.items()
        if all(_holds(terms[c], *test) for c, *test in question.get("rows", ()))
    }
    for way, best in (("highest", max), ("lowest", min)):
        if column := question.get(way):
            extreme = best(_split(terms[column]) for terms in rows.values())
            return sorted(name for name, terms in rows.items() if _split(terms[column]) == extreme)
    if not ("sum" in question or "by" in question):
        assert rows
        return sorted(rows)
    groups = defaultdict[str | None, Counter[str]](Counter)
    for terms in rows.values():
        unit, amount = _split(terms[question["sum"]]) if "sum" in question else ("rows", 1)
        groups[terms.get(question.get("by", ""))][unit] += amount
    return {key: dict(each) for key, each in groups.items()}


def given_answer(question: dict[str, Any], reply: api.Reply) -> object:
    if not reply.query or reply.status == "unanswered":
        return None
    if reply.query.source == "due":
        return sorted(each.subject or "" for each in reply.due)
    if not reply.table:
        return reply.query.source if reply.changes or reply.contradictions else None
    if not (reply.query.sum or reply.query.group_by):
        return sorted(each.subject for each in reply.table.items)
    groups = {}
    for group in reply.table.items:
        sums = [
            each if isinstance(each, dict) else {"currency": "", "amount": each}
            for each in group.sums.get(question.get("sum"), ())
        ]
        # One group by the very party that the question names is the same answer as no groups.
        key = None if len(reply.table.items) == 1 and "by" not in question else group.key
        groups[key] = (
            {e["currency"]: Decimal(e["amount"]) for e in sums}
            if "sum" in question
            else {"rows": group.count}
        )
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["tune", "test"], default="test")
    parser.add_argument("--no-model", action="store_true", help="take the first choice of every question")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "aura-bench")
    options = parser.parse_args()
    questions = tomllib.loads(Path(__file__).with_name("portfolio_questions.toml").read_text())[options.part]
    leases, paid = invented()
    with ExitStack() as running:
        name, answer = "first-choices", first_choices
        if not options.no_model:
            name, url = running.enter_context(embedded_model())
            answer = cached(f"{url}/v1", options.cache / "replies")
        url = running.enter_context(serving(answer))
        running.enter_context(fresh_stack(embedder="none", model=name, model_url=url, **LOCAL_MODEL_SETTINGS))
        cortex, exact, unshown = running.enter_context(Cortex()), 0, 0
        load(cortex, leases, paid)
        for question in questions:
            began = time.perf_counter()
            # Changes are in recorded time, which is the day of the run.
            reply = cortex.ask(
                question["ask"], valid_at=None if question.get("source") == "changes" else TODAY
            )
            is_right = given_answer(question, reply) == right_answer(question, leases, paid)
            exact, unshown = exact + is_right, unshown + (not is_right and not reply.query)
            query = reply.query and reply.query.model_dump_json(exclude_defaults=True)
            print(
                "right" if is_right else "WRONG",
                f"{time.perf_counter() - began:.0f} s",
                question["ask"],
                query,
                flush=True,
            )
        print(f"{exact} of {len(questions)} exact; {unshown} wrong with no query shown")


if __name__ == "__main__":
    main()
