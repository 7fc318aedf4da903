"""Commands that ask what the cortex knows."""

from pathlib import Path
from typing import Annotated

import typer

from aura_services.cli import display
from aura_services.cli.options import AsJson, CortexName, KnownAt, ValidAt, session, tell, times

app = typer.Typer()

Subject = Annotated[str, typer.Argument(help="A name, an outside id as inn:0123456789, or an entity's id.")]
Mode = Annotated[str | None, typer.Option(help="stated (the default), promised or planned")]
About = Annotated[str | None, typer.Option("--subject", help="Only what is about this entity.")]
Limit = Annotated[int | None, typer.Option(help="Show a page of this many.")]
Cursor = Annotated[str | None, typer.Option(help="Go on from where the last page ended.")]


@app.command()
def ask(
    question: str,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """An answer with checked quotes, or both sides of a dispute, or "no evidence"."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.ask(question, **times(valid_at, known_at)), display.reply)


@app.command()
def belief(
    subject: Subject,
    predicate: str,
    mode: Mode = None,
    limit: Limit = None,
    cursor: Cursor = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """What is held true of a subject, with the quotes: aura belief "Lease 17" rent --valid-at 2026-02-15."""
    with session(cortex, as_json) as here:
        here.show(
            here.cortex.belief(
                subject, predicate, mode=mode, limit=limit, cursor=cursor, **times(valid_at, known_at)
            ),
            display.belief,
        )


@app.command()
def timeline(
    subject: Subject,
    predicate: str,
    mode: Mode = None,
    by_value: Annotated[
        bool, typer.Option("--by-value", help="Each value once, with its own dates.")
    ] = False,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """What was true when."""
    with session(cortex, as_json) as here:
        here.show_all(
            here.cortex.timeline(
                subject, predicate, mode=mode, by_value=by_value, **times(valid_at, known_at)
            ),
            display.stretch,
        )


@app.command()
def history(
    subject: Subject,
    predicate: str | None = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Both times at once: the timeline as it stood after each change in what was known."""
    with session(cortex, as_json) as here:
        here.show_all(
            here.cortex.history(subject, predicate=predicate, **times(None, known_at)), display.history
        )


@app.command()
def claim(
    id: str,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """One claim, with its evidence."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.claim(id, **times(valid_at, known_at)), display.claim)


@app.command()
def contradictions(
    state: Annotated[str | None, typer.Option(help="open, resolved or lapsed")] = None,
    subject: About = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List contradictions, each with all its sides."""
    with session(cortex, as_json) as here:
        found = here.cortex.contradictions(state=state, subject=subject, **times(valid_at, known_at))
        here.show_all(found, display.contradiction)


@app.command()
def contradiction(
    id: str,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """One contradiction."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.contradiction(id, **times(valid_at, known_at)), display.contradiction)


@app.command()
def changes(
    since: Annotated[str, typer.Option(help="A time or a position.")] = "0",
    subject: About = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """What was learnt, corrected or disputed after --since and by --known-at."""
    with session(cortex, as_json) as here:
        here.show_all(
            here.cortex.changes(since, subject=subject, **times(valid_at, known_at)), display.change
        )


@app.command()
def entity(
    subject: Subject,
    limit: Limit = None,
    cursor: Cursor = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """An entity's names and ids, and all that is believed of it."""
    with session(cortex, as_json) as here:
        here.show(
            here.cortex.entity(subject, limit=limit, cursor=cursor, **times(valid_at, known_at)),
            display.entity,
        )


@app.command()
def entities(
    name: Annotated[str | None, typer.Option(help="A part of the name, or of an id.")] = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List entities."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.entities(name=name, **times(None, known_at)), display.entity_name)


@app.command()
def suggestions(known_at: KnownAt = None, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Entities whose names look alike, for a person to merge or leave."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.suggestions(**times(None, known_at)), display.suggestion)


@app.command()
def graph(
    subject: Subject,
    depth: int = 1,
    limit: Limit = None,
    cursor: Cursor = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """An entity's neighbours."""
    with session(cortex, as_json) as here:
        here.show(
            here.cortex.graph(subject, depth=depth, limit=limit, cursor=cursor, **times(valid_at, known_at)),
            display.graph,
        )


@app.command()
def path(
    subject: Subject,
    to: Subject,
    depth: int = 6,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """A shortest path between two entities."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.path(subject, to, depth=depth, **times(valid_at, known_at)), display.graph)


@app.command()
def why(
    id: str,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """What an action, a goal or a claim rests on, down to the quotes."""
    with session(cortex, as_json) as here:
        here.show(
            here.cortex.why(id, **times(valid_at, known_at)),
            lambda found, _: display.provenance(found, down=True),
        )


@app.command()
def impact(
    id: str,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """All that was built on a claim or a signal."""
    with session(cortex, as_json) as here:
        here.show(
            here.cortex.impact(id, **times(valid_at, known_at)),
            lambda found, _: display.provenance(found, down=False),
        )


@app.command()
def dossier(
    subject: Subject,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file to write; .html makes it HTML.")
    ] = None,
    format: Annotated[str | None, typer.Option(help="markdown (the default) or html")] = None,
    language: Annotated[str, typer.Option(help="en or ru")] = "en",
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """One entity as of one date, as a document: facts, disputes, decisions and evidence."""
    form = format or ("html" if output and output.suffix.lower() in (".html", ".htm") else "markdown")
    with session(cortex, False) as here:
        text = here.cortex.dossier(subject, format=form, language=language, **times(valid_at, known_at))
    if output:
        output.write_text(text, encoding="utf-8")
    tell(as_json, f"Wrote {output}." if output else text, format=form, text=text)
