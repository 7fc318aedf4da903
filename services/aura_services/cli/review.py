"""Commands by which a person checks what was read, and sees what waits."""

from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from aura import api
from aura_services.cli import display
from aura_services.cli.options import AsJson, CortexName, KnownAt, json_argument, say, session, times

app = typer.Typer()

PAGE = 1000


def _overview(found: api.Overview, _: ZoneInfo) -> None:
    for label, count in {
        "actions to approve": found.approvals,
        "unknown outcomes": found.unknown_outcomes,
        "open contradictions": found.contradictions,
        "proposals": found.proposals,
        "payments to tie": found.untied_payments,
        "documents to check": found.documents,
        "parked signals": found.status.parked,
        "texts that wait for the model": found.texts_waiting,
    }.items():
        say(f"{count:>7,}  {label}")


@app.command()
def overview(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Count what waits for a person."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.overview(**times()), _overview)


def _summary(found: api.DocumentSummary, _: ZoneInfo) -> None:
    name = found.title or (found.place.name if found.place else " ".join(found.opening.split())[:60])
    counts = f"{found.facts} facts, {found.unconfirmed} unconfirmed, {found.refused} refused"
    say(f"{found.id}  {name}  ({found.status}; {counts})")


@app.command()
def documents(
    unchecked: Annotated[
        bool, typer.Option("--unchecked", help="Only those that wait for a person.")
    ] = False,
    file: Annotated[str | None, typer.Option(help="All the texts of the file with this id.")] = None,
    name: Annotated[str | None, typer.Option(help="A part of its title or its file's name.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List the texts that are read, with how many of their facts are unconfirmed."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.documents(unchecked=unchecked, file=file, name=name, **times()), _summary)


def _review(found: api.Review, zone: ZoneInfo) -> None:
    say(f"{found.subject or found.signal.id}: {found.total} facts", "bold")
    for fact in found.facts:
        say(fact.state)
        display.claim(fact.correction or fact.claim, zone, "  ")


@app.command()
def review(
    signal: str, known_at: KnownAt = None, cortex: CortexName = "default", as_json: AsJson = False
) -> None:
    """The facts read from one text, and what people have made of each."""
    with session(cortex, as_json) as here:
        found = here.cortex.review(signal, limit=PAGE, **times(None, known_at))
        while found.next:
            page = here.cortex.review(signal, limit=PAGE, cursor=found.next)
            found = page.model_copy(update={"facts": [*found.facts, *page.facts]})
        here.show(found, _review)


@app.command()
def add_fact(
    signal: str,
    predicate: str,
    value: str,
    quote: Annotated[str, typer.Option(help="The words in the text that say so.")],
    subject: Annotated[str | None, typer.Option(help="Default: the document.")] = None,
    valid_from: Annotated[str | None, typer.Option(help="Default: the document's date.")] = None,
    valid_to: Annotated[str | None, typer.Option(help="The first day on which it no longer holds.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Record a fact that you have read in a text. It counts as confirmed."""
    with session(cortex, as_json) as here:
        typed = json_argument(value, "value") if value.startswith("{") else value
        added = here.cortex.add_fact(
            signal, quote, predicate, typed, subject=subject, valid_from=valid_from, valid_to=valid_to
        )
        here.done("Added", added)


def _where(place: api.Place) -> str:
    number = place.page or place.row or place.line or place.message
    return ", ".join(str(each) for each in (place.part or place.name, place.sheet, number) if each)


@app.command()
def failures(
    file: Annotated[str, typer.Argument(help="A file's id, from `aura files`.")],
    notices: Annotated[bool, typer.Option("--notices", help="List its notices instead.")] = False,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List what could not be read in one file: the first 1,000 places."""
    with session(cortex, as_json) as here:
        if notices:
            here.show_all(
                here.cortex.file_notices(file, **times()),
                lambda each, _: say(f"{_where(each.place)}: {each.text}"),
            )
        else:
            here.show_all(
                here.cortex.file_failures(file, **times()),
                lambda each, _: say(f"{_where(each.place)}: {each.cause}"),
            )
