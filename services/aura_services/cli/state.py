"""Commands about working state."""

from typing import Annotated

import typer

from aura.errors import Invalid
from aura_services.cli import display
from aura_services.cli.options import AsJson, CortexName, KnownAt, Reason, ValidAt, session, times

app = typer.Typer()

Premises = Annotated[list[str] | None, typer.Option("--premise", help="A claim that it rests on.")]
Start = Annotated[str | None, typer.Option("--from", help="The day from which an obligation is counted.")]
Belief = tuple[str, str] | None
_BELIEF = "SUBJECT PREDICATE"


def _belief(named: Belief, **more: str | None) -> dict[str, str | None] | None:
    return named and {"subject": named[0], "predicate": named[1], **more}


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
    group: Annotated[
        str | None, typer.Option(help="obligations, goals, questions, predictions or notes")
    ] = None,
    order: Annotated[str | None, typer.Option(help="oldest, latest or due")] = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List the items of working state, closed ones too."""
    with session(cortex, as_json) as here:
        here.show_all(
            here.cortex.items(kind=kind, state=state, group=group, order=order, **times(None, known_at)),
            display.item,
        )


@app.command()
def due(
    kind: str | None = None,
    until: Annotated[str | None, typer.Option(help="Only what falls due by this date.")] = None,
    since: Annotated[str | None, typer.Option(help="Only what falls due from this date.")] = None,
    subject: Annotated[str | None, typer.Option(help="Only the obligations of this contract.")] = None,
    unpaid: Annotated[bool, typer.Option("--unpaid", help="Leave out what is paid.")] = False,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Obligations, goals and the rest that are due or overdue."""
    with session(cortex, as_json) as here:
        found = here.cortex.due(
            kind=kind, until=until, since=since, subject=subject, unpaid=unpaid, **times(valid_at, known_at)
        )
        here.show_all(found, display.item)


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
    repeat: Annotated[str | None, typer.Option(help="An RFC 5545 rule: 'FREQ=MONTHLY;BYMONTHDAY=5'.")] = None,
    start: Start = None,
    until: Annotated[str | None, typer.Option(help="The last day of the rule.")] = None,
    amount: Annotated[str | None, typer.Option(help="A fixed amount, such as '500 EUR'.")] = None,
    amount_from: Annotated[
        Belief, typer.Option(metavar=_BELIEF, help="The belief that gives the amount.")
    ] = None,
    settled_by: Annotated[Belief, typer.Option(metavar=_BELIEF, help="The payments that settle it.")] = None,
    due_from: Annotated[
        Belief, typer.Option(metavar=_BELIEF, help="The date that its deadline follows.")
    ] = None,
    before: Annotated[str | None, typer.Option(help="How long before that date, such as '45 days'.")] = None,
    after: Annotated[str | None, typer.Option(help="How long after it.")] = None,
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
    if (before or after) and not due_from:
        raise Invalid("--before and --after count from a date; give --due-from")
    fields = {
        "repeat": repeat,
        "from": start,
        "until": until,
        "amount": amount,
        "amount_from": _belief(amount_from),
        "settled_by": _belief(settled_by),
        "due_from": _belief(due_from, before=before, after=after),
        "at" if kind == "wake" else "due": due,
        "parent": parent,
        "debtor": debtor,
        "creditor": creditor,
    }
    with session(cortex, as_json) as here:
        here.done(
            "Added",
            here.cortex.add_item(
                kind,
                text,
                **fields,
                probability=probability,
                when=_belief(when),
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
def accept(item: str, start: Start = None, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Put a proposed rule or obligation in force, or make a proposed merge."""
    with session(cortex, as_json) as here:
        here.done("Accepted", here.cortex.accept(item, start=start))
