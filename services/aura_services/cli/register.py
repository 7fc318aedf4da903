"""Commands across all contracts: the register, what is owed, and data out."""

from pathlib import Path
from typing import Annotated, Any

import typer

from aura.errors import Invalid
from aura_services.cli import tables
from aura_services.cli.mind import exports
from aura_services.cli.options import AsJson, CortexName, KnownAt, ValidAt, say, session, tell, times

app = typer.Typer()
payments = typer.Typer(help="Payments in statements.", no_args_is_help=True)
app.add_typer(payments, name="payment")

PAGE = 1000

Many = list[str] | None
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]


@app.command()
def register(
    predicates: Annotated[Many, typer.Argument(help="The columns. Default: all that are declared.")] = None,
    columns: Annotated[Many, typer.Option(help="The same, with commas between.")] = None,
    where: Annotated[
        Many, typer.Option(help="Such as 'end_date>=2027-01-01'; with = != < <= > >= or ~.")
    ] = None,
    order_by: Annotated[Many, typer.Option(help="A predicate, or -predicate.")] = None,
    group_by: Annotated[str | None, typer.Option(help="A row for each value of this predicate.")] = None,
    sum: Annotated[Many, typer.Option(help="A predicate to add up.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Show only so many rows. Default: all.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write all rows to an .xlsx or .csv file.")
    ] = None,
    language: Annotated[str, typer.Option(help="Of that file: en or ru.")] = "en",
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Beliefs as a table, with filters, groups and sums."""
    asked: dict[str, Any] = {
        "where": where or (),
        "order_by": order_by or (),
        "group_by": group_by,
        "sum": sum or (),
    }
    asked |= {"columns": [*(predicates or ()), *(columns or ())], **times(valid_at, known_at)}
    with session(cortex, as_json) as here:
        if output:
            if (format := output.suffix.lower().removeprefix(".")) not in ("xlsx", "csv"):
                raise Invalid("--output: must end in .xlsx or .csv")
            output.write_bytes(here.cortex.register_file(format, language=language, **asked))
            return tell(as_json, f"Wrote {output}", path=str(output))
        found = here.cortex.register(**asked, limit=min(limit or PAGE, PAGE))
        asked["valid_at"] = found.valid_at
        while found.next and (left := (limit or found.total) - len(found.items)):
            page = here.cortex.register(**asked, limit=min(left, PAGE), cursor=found.next)
            found = page.model_copy(update={"items": [*found.items, *page.items]})
        here.show(found, tables.register)


@app.command()
def track(
    start: Annotated[str, typer.Option("--from", help="The first day to count from, such as 2026-03-01.")],
    day: Annotated[int | None, typer.Option(help="The payment day for contracts that state none.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Follow the monthly rent of every contract that has one. Proposed obligations are accepted."""
    with session(cortex, as_json) as here:
        done = here.cortex.track_rents(start, day=day)
    tell(as_json, f"Contracts now tracked: {done.tracked} more. `aura due` lists what is owed.", **dict(done))
    if done.no_payment_day and not as_json:
        say(
            f"Left out, as they state no payment day (give --day): {', '.join(done.no_payment_day)}", "yellow"
        )


@payments.command("list")
def list_payments(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Those that wait for a person, since their purpose names no known contract, or several."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.untied_payments(**times()), tables.untied_payment)


@payments.command()
def tie(
    payment: str,
    subject: Annotated[str | None, typer.Argument(help="The contract.")] = None,
    none: Annotated[bool, typer.Option("--none", help="It is for no contract.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Change an earlier tie.")] = False,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Say which contract a payment is for."""
    if bool(subject) == none:
        raise Invalid("give the contract, or --none")
    with session(cortex, as_json) as here:
        here.done("Recorded", here.cortex.tie_payment(payment, subject, replace=replace))


@payments.command()
def assign(
    payment: str,
    occurrence: Annotated[
        str | None, typer.Argument(help="As `aura due` shows it. With none, the oldest.")
    ] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Say which due day a payment settles."""
    with session(cortex, as_json) as here:
        here.done("Assigned", here.cortex.assign_payment(payment, occurrence))


@app.command()
def calendar(output: Output = None, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Print a link by which a calendar program follows what is due, or write it as an .ics file."""
    with session(cortex, as_json) as here:
        if output:
            output.write_bytes(here.cortex.calendar(**times()))
            tell(as_json, f"Wrote {output}", path=str(output))
        else:
            tell(as_json, url := here.cortex.calendar_link().url, url=url)


@exports.command("cortex")
def export_cortex(path: Path, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Write the whole cortex as JSON Lines, with its originals. The file is not encrypted."""
    with session(cortex, as_json) as here:
        here.cortex.describe()  # refuses a cortex that does not exist, before a file is made
        path.touch(mode=0o600)
        here.cortex.export(path)
    tell(as_json, f"Wrote {path}", path=str(path))


@app.command()
def sql_login(
    revoke: Annotated[bool, typer.Option("--revoke", help="End it.")] = False,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Print a PostgreSQL address for BI tools, whose login sees only this cortex's views."""
    from aura_services.cli import operations

    if revoke:
        operations.revoke_sql_login(cortex)
        tell(as_json, "Revoked.", revoked=True)
    else:
        tell(as_json, url := operations.sql_login(cortex), url=url)
