"""How the register, payments and a query are shown in a terminal."""

import shlex
from zoneinfo import ZoneInfo

from rich.table import Table
from rich.text import Text

from aura import api
from aura.domain.knowledge.claim_text import claim_line, moment_text, value_text
from aura_services.cli.options import console, safe, say


def _cell(cell: api.Cell) -> Text:
    values = [
        *(value_text(each.value) for each in cell.values),
        *(f"not {value_text(e.value)}" for e in cell.denied),
    ]
    if cell.status == "disputed":
        return Text(safe(f"{' vs '.join(values)} (disputed)"), "red")
    if cell.status == "unknown":
        return Text("unknown", "dim")
    return Text(safe("; ".join(values)) + " (unconfirmed)" * cell.unconfirmed, "yellow" * cell.unconfirmed)


def _group(group: api.Group) -> list[str]:
    key = "all" if group.key is None else value_text(group.key)
    notes = {
        "left out as disputed": group.disputed,
        "left out as unknown": group.unknown,
        "unconfirmed": group.unconfirmed,
        "matched by one side of a dispute": group.doubtful,
    }
    return [
        key if group.key_status == "held" else f"({group.key_status})",
        str(group.count),
        *(" + ".join(map(value_text, each)) or "—" for each in group.sums.values()),
        ", ".join(f"{count} {what}" for what, count in notes.items() if count),
    ]


def register(found: api.Register, zone: ZoneInfo) -> None:
    rows = [each for each in found.items if isinstance(each, api.Row)]
    groups = [each for each in found.items if isinstance(each, api.Group)]
    empty = [c.name for c in found.columns if rows and all(r.cells[c.name].status == "unknown" for r in rows)]
    names = [each.name for each in found.columns if each.name not in empty]
    table = Table(box=None, pad_edge=False)
    for name in ["group", "count", *groups[0].sums, ""] if groups else ["subject", *names]:
        table.add_column(Text(safe(name)), overflow="fold")
    for row in rows:
        table.add_row(Text(safe(row.subject)), *(_cell(row.cells[name]) for name in names))
    for group in groups:
        table.add_row(*(Text(safe(each)) for each in _group(group)))
    if found.items:
        console().width = console().width if console().is_terminal else 10_000
        console().print(table)
    if empty:
        say(f"Unknown in every row: {', '.join(empty)}", "dim")
    valid_at, known_at = moment_text(found.valid_at, zone), moment_text(found.known_at, zone)
    shown = f"{len(found.items)} of " * (len(found.items) < found.total)
    say(
        f"Rows: {shown}{found.total}, on {valid_at}, as known at {known_at}",
        "dim",
    )


def untied_payment(found: api.UntiedPayment, zone: ZoneInfo) -> None:
    say(f"{claim_line(found.claim, zone)}  {found.id}")
    say(f"  “{found.purpose}”" + "".join(f"; perhaps {each.name}" for each in found.candidates), "dim")


def command_for(query: api.Query) -> str:
    words = ["aura", query.source, *query.columns]
    for name, value in query.model_dump(
        mode="json", exclude={"source", "columns"}, exclude_defaults=True
    ).items():
        for each in value if isinstance(value, list) else [value]:
            words += [f"--{name.replace('_', '-')}", *[each] * (each is not True)]
    return shlex.join(words)
