"""Commands about working state."""

from typing import Annotated

import typer

from aura_services.cli import display
from aura_services.cli.options import AsJson, CortexName, KnownAt, Reason, ValidAt, session, times

app = typer.Typer()

Premises = Annotated[list[str] | None, typer.Option("--premise", help="A claim that it rests on.")]


@app.command()
def state(
    since: Annotated[str | None, typer.Option(help="Show what changed after this time or position.")] = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Working state: identity, rules, goals, questions and cursors."""
    with session(cortex, as_json) as here:
        if since:
            here.show(here.cortex.state_change(since, **times(None, known_at)), display.state_change)
        else:
            here.show(here.cortex.state(**times(None, known_at)), display.state)


@app.command()
def items(
    kind: str | None = None,
    state: Annotated[str | None, typer.Option(help="proposed, open or closed")] = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List the items of working state, closed ones too."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.items(kind=kind, state=state, **times(None, known_at)), display.item)


@app.command()
def due(
    kind: str | None = None,
    until: Annotated[str | None, typer.Option(help="Only what falls due by this date.")] = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Obligations, goals and the rest that are due or overdue."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.due(kind=kind, until=until, **times(valid_at, known_at)), display.item)


@app.command()
def calibration(known_at: KnownAt = None, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Each model's Brier score, and how often what it predicted came true."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.calibration(**times(None, known_at)), display.calibration)


@app.command()
def add(
    kind: Annotated[
        str, typer.Argument(help="rule, goal, intention, obligation, prediction, question, wake and so on")
    ],
    text: str,
    due: Annotated[str | None, typer.Option(help="Its deadline, or when a wake fires.")] = None,
    parent: Annotated[str | None, typer.Option(help="The workspace, thread or goal that it is in.")] = None,
    debtor: str | None = None,
    creditor: str | None = None,
    probability: float | None = None,
    when: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SUBJECT PREDICATE", help="The belief whose change an intention waits for."),
    ] = None,
    replaces: Annotated[
        list[str] | None, typer.Option(help="A signal or note that a note stands in for.")
    ] = None,
    premises: Premises = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Add to working state: aura add goal "Renew Lease 17" --due 2027-03-01."""
    fields = {
        "at" if kind == "wake" else "due": due,
        "parent": parent,
        "debtor": debtor,
        "creditor": creditor,
    }
    watched = when and {"subject": when[0], "predicate": when[1]}
    with session(cortex, as_json) as here:
        here.done(
            "Added",
            here.cortex.add_item(
                kind,
                text,
                **fields,
                probability=probability,
                when=watched,
                replaces=replaces,
                premises=premises,
            ),
        )


@app.command()
def close(
    item: str,
    reason: Reason,
    outcome: Annotated[
        str | None, typer.Option(help="Such as achieved or failed; true or false for a prediction.")
    ] = None,
    premises: Premises = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """End an item, or turn a proposed one down."""
    with session(cortex, as_json) as here:
        here.done("Closed", here.cortex.close_item(item, reason, outcome=outcome, premises=premises or ()))


@app.command()
def accept(item: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Put a proposed rule in force, or make a proposed merge."""
    with session(cortex, as_json) as here:
        here.done("Accepted", here.cortex.accept(item))
