"""Saved views of the register, and what is owed by month."""

from typing import Annotated, Any

import typer

from aura import api
from aura_services.cli import tables
from aura_services.cli.options import AsJson, CortexName, KnownAt, ValidAt, say, session, times

app = typer.Typer()
views = typer.Typer(help="Queries of the register that the team keeps under names.", no_args_is_help=True)
app.add_typer(views, name="saved-view")

Many = list[str] | None


@views.command("set")
def set_view(
    name: str,
    predicates: Annotated[Many, typer.Argument(help="The columns.")] = None,
    where: Annotated[Many, typer.Option(help="Such as 'end_date>=2027-01-01'.")] = None,
    order_by: Annotated[Many, typer.Option(help="A predicate, or -predicate.")] = None,
    group_by: Annotated[str | None, typer.Option(help="A row for each value of this predicate.")] = None,
    sum: Annotated[Many, typer.Option(help="A predicate to add up.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Save a query, or replace the one that has this name."""
    with session(cortex, as_json) as here:
        saved = here.cortex.save_view(
            name,
            predicates or (),
            where=where or (),
            order_by=order_by or (),
            group_by=group_by,
            sum=sum or (),
        )
        here.done("Saved", saved)


def _view(found: api.SavedView, _: object) -> None:
    query = api.Query(source="register", **found.model_dump(exclude={"name", "saved_by"}))
    say(f"{found.name} ({found.saved_by}): {tables.command_for(query)}")


@views.command("list")
def list_views(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Each with the command that runs it."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.saved_views(), _view)


@views.command("remove")
def remove_view(name: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Remove a saved view for everyone."""
    with session(cortex, as_json) as here:
        here.done("Removed", here.cortex.remove_view(name))


def _sums(amounts: list[Any]) -> str:
    return " + ".join(" ".join(each.values()) if isinstance(each, dict) else each for each in amounts) or "0"


def _month(found: api.DueMonth, _: object) -> None:
    doubts = {"overdue": found.overdue, "disputed": found.disputed, "with no amount": found.unknown}
    say(
        f"{found.month}  due {_sums(found.amount)}, paid {_sums(found.paid)}, "
        f"outstanding {_sums(found.outstanding)}"
        + "".join(f"; {count} {what}" for what, count in doubts.items() if count)
    )


@app.command()
def due_by_month(
    since: Annotated[str | None, typer.Option(help="Only what falls due from this date.")] = None,
    until: Annotated[str | None, typer.Option(help="Only what falls due by this date.")] = None,
    subject: Annotated[str | None, typer.Option(help="Only the obligations of this contract.")] = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """What is due, paid and outstanding in each month."""
    with session(cortex, as_json) as here:
        found = here.cortex.due_by_month(
            since=since, until=until, subject=subject, **times(valid_at, known_at)
        )
        here.show_all(found, _month)
