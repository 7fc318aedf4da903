"""Runs the query that `ask` wrote, and puts its rows into words. No figure here comes from a model."""

import re
import tomllib
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from importlib.resources import files

from aura import api
from aura.domain.knowledge.claim_text import claim_line, value_text
from aura.domain.mind.obligations import RENT
from aura.domain.register.query import RegisterQuery
from aura.language.dates import parse_deadline, parse_moment
from aura.store.knowledge import Knowledge
from aura.store.queries import changes, commits, contradictions, payments
from aura.store.queries.paging import Slice
from aura.store.register import answers, obligations
from aura.store.register.due import DueFilter, due

PAGE = Slice(0, 200)


@cache
def _words() -> dict[str, dict[str, str]]:
    return tomllib.loads(
        files("aura.reports").joinpath("templates", "answers.toml").read_text(encoding="utf-8")
    )


def words_for(question: str) -> dict[str, str]:
    """In the language of most of its words that are not names."""
    russian, english = (
        len(re.findall(rf"\b[{letters}]+", question[1:])) + bool(re.match(f"[{letters}]", question.lower()))
        for letters in ("а-яё", "a-z")
    )
    return _words()["ru" if russian > english else "en"]


class Answering:
    def __init__(self, known: Knowledge, query: api.Query, reply: api.Reply, words: dict[str, str]) -> None:
        self._known, self._query, self._reply, self._words = known, query, reply, words

    async def run(self, first_only: bool) -> None:
        match self._query.source:
            case "register":
                lines, total = await self._register(first_only)
            case "due":
                lines, total = await self._due()
            case "changes":
                lines, total = await self._changes()
            case "contradictions":
                lines, total = await self._contradictions()
        if total > len(lines):
            self._notice("cut", shown=len(lines), total=total)
        heading = self._words["found" if total else "nothing"].format(total=total)
        self._reply.answer = "\n".join([heading] * (not total or not (first_only or self._query.sum)) + lines)

    def _notice(self, name: str, **fields: object) -> None:
        self._reply.notices.append(self._words[name].format(**fields))

    def _moment(self, day: date | None, end: bool) -> datetime | None:
        zone = self._known.zone
        if day is None:
            return None
        return parse_deadline(str(day), zone) if end else parse_moment(str(day), zone)[0]

    async def _entities(self) -> set[str] | None:
        return (
            set(await answers.matching(self._known, RegisterQuery(where=self._query.where)))
            if self._query.where
            else None
        )

    def _cell(self, cell: api.Cell) -> str:
        values = (" vs " if cell.status == "disputed" else ", ").join(
            value_text(each.value) for each in cell.values
        )
        marks = [
            self._words[each]
            for each in [cell.status] * (cell.status != "held") + ["unconfirmed"] * cell.unconfirmed
        ]
        return " ".join(filter(None, [values, f"({', '.join(marks)})" * bool(marks)]))

    def _group(self, group: api.Group) -> str:
        key = value_text(group.key) if group.key_status == "held" else f"({self._words[group.key_status]})"
        sums = [f"{name} {' + '.join(map(value_text, own)) or '—'}" for name, own in group.sums.items()]
        figures = ", ".join([*sums, self._words["rows"].format(count=group.count)])
        return f"{key if self._query.group_by else self._words['all']}: {figures}"

    async def _register(self, first_only: bool) -> tuple[list[str], int]:
        known = self._known.as_of(self._known.position, self._moment(self._query.valid_at, end=True))
        query = RegisterQuery.model_validate(self._query.model_dump(include=set(RegisterQuery.model_fields)))
        self._reply.valid_at = known.valid_at
        self._reply.table = table = await (
            self._firsts(known, query)
            if first_only and query.order_by
            else answers.register(known, query, PAGE)
        )
        for column, count in (await answers.unjudged(known, query)).items():
            if count:
                self._notice("unjudged", column=column, count=count)
        for name in dict.fromkeys([*query.sum, *query.columns]) if self._query.valid_at else ():
            if (await known.declaration(known.namer.predicate(name))).each:
                self._notice("running", column=name, day=self._query.valid_at)
        groups = [each for each in table.items if isinstance(each, api.Group)]
        disputed, unknown, doubtful = (
            sum(getattr(e, name) for e in groups) for name in ("disputed", "unknown", "doubtful")
        )
        if disputed or unknown:
            self._notice("left_out", disputed=disputed, unknown=unknown)
        if doubtful:
            self._notice("doubtful", count=doubtful)
        rows = [each for each in table.items if isinstance(each, api.Row)]
        if disputed or any(
            cell.status == "disputed" for row in rows for cell in row.cells.values() if query.columns
        ):
            self._reply.status = "disputed"
        lines = [
            ": ".join(
                filter(
                    None,
                    [
                        row.subject,
                        "; ".join(f"{name} {self._cell(row.cells[name])}" for name in query.columns),
                    ],
                )
            )
            for row in rows
        ]
        return lines or list(map(self._group, groups)), table.total

    async def _firsts(self, known: Knowledge, query: RegisterQuery) -> api.Register:
        """The first row, and those that tie with it; of money, in each currency."""
        name = query.order_by[0].removeprefix("-")
        table, rows = await answers.register(known, query, Slice(0, 1)), list[api.Row]()
        currencies = await answers.currencies(known, name)
        for narrowing in [[f"{name}>=-{10**15} {each}"] for each in currencies] or [[]]:
            found = await answers.register(
                known, query.model_copy(update={"where": [*query.where, *narrowing]}), PAGE
            )
            valued = [each for each in found.items if isinstance(each, api.Row) and each.cells[name].values]
            rows += [
                e for e in valued if e.cells[name].values[0].value == valued[0].cells[name].values[0].value
            ]
        if len(currencies) > 1:
            self._notice("currencies")
        return table.model_copy(update={"items": rows, "total": len(rows), "next": None})

    async def _due(self) -> tuple[list[str], int]:
        known, query = self._known, self._query
        asked = DueFilter(
            None,
            self._moment(query.since, False),
            self._moment(query.until, True),
            await self._entities(),
            True,
        )
        found = await due(known, asked, PAGE)
        self._reply.due = found.items
        doubted = (await due(known, asked._replace(unpaid=False, status="disputed"), PAGE)).items
        if doubted:
            self._notice(
                "amount_disputed", subjects=", ".join(dict.fromkeys(each.subject or "" for each in doubted))
            )
        if (await known.declaration(known.namer.predicate(RENT))).type:
            rented = set(await answers.matching(known, RegisterQuery(columns=[RENT])))
            rented &= rented if asked.entities is None else set(asked.entities)
            if count := len(rented - await obligations.contracts_tracked(known)):
                self._notice("untracked", count=count)
        if await payments.waiting(known, Slice(0, 0)):
            self._notice("untied")
        return list(map(self._occurrence, found.items)), found.total

    def _occurrence(self, each: api.Occurrence) -> str:
        assert each.due
        owed = each.outstanding and self._words["outstanding"].format(amount=value_text(each.outstanding))
        doubts = [
            self._words[mark]
            for mark in ("disputed", "unconfirmed", "unknown")
            if f"amount_{mark}" in each.flags
        ]
        named = [each.subject] * (each.subject is not None and each.subject not in (each.text or ""))
        parts = [each.text, *named, (each.details or {}).get("debtor"), owed, *doubts]
        return f"{each.due.astimezone(self._known.zone).date()}: {', '.join(filter(None, parts))}"

    async def _members(self) -> list[str] | None:
        if (entities := await self._entities()) is None:
            return None
        found = await self._known.entities(entities)
        return [member for each in entities for member in found[each].members]

    def _claims(self, claims: Sequence[api.Claim], between: str) -> str:
        return between.join(f"{claim_line(each, self._known.zone)} [{each.origin}]" for each in claims)

    async def _changes(self) -> tuple[list[str], int]:
        known, since, until = (
            self._known,
            self._moment(self._query.since, False),
            self._moment(self._query.until, True),
        )
        after = await commits.position_at(known.db, known.cortex, since) if since else 0
        if until:
            known = known.as_of(min(known.position, await commits.position_at(known.db, known.cortex, until)))
        found = await changes.changes(known, after, PAGE, await self._members())
        self._reply.changes = found.items
        if found.next:
            self._notice("more", shown=len(found.items))
        return [f"{each.kind}: {self._claims(each.claims, '; ') or each.id}" for each in found.items], len(
            found.items
        )

    async def _contradictions(self) -> tuple[list[str], int]:
        found = await contradictions.contradictions(self._known, PAGE, "open", None, await self._members())
        self._reply.contradictions = found.items
        if found.items:
            self._reply.status = "disputed"
        if found.next:
            self._notice("more", shown=len(found.items))
        return [self._claims(each.sides, " vs ") for each in found.items], len(found.items)
