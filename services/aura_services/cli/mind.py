"""Commands about ticks, working state and the audit."""

import time
from typing import Annotated

import typer

from aura_services.cli import display
from aura_services.cli.options import AsJson, CortexName, KnownAt, ValidAt, json_argument, say, session, times

app = typer.Typer()

FOLLOW_SECONDS = 0.3


@app.command()
def view(
    budget: Annotated[int | None, typer.Option(help="Tokens.")] = None,
    valid_at: ValidAt = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """What a model would see now. With --json, also the `view` that `aura commit` takes."""
    with session(cortex, as_json) as here:
        here.show(
            here.cortex.view(budget=budget, **times(valid_at, known_at)), lambda found, _: say(found.text)
        )


@app.command()
def commit(
    view: str,
    proposals: Annotated[str, typer.Argument(help="A JSON list.")],
    model: str | None = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Commit a tick of your own agent."""
    with session(cortex, as_json) as here:
        result = here.cortex.commit_tick(view, json_argument(proposals, "proposals"), model=model)
        here.show(result, lambda found, zone: display.tick_line(here.cortex.tick(found.id), zone))


@app.command()
def ticks(known_at: KnownAt = None, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """List past ticks, with what each had refused."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.ticks(**times(None, known_at)), display.tick_line)


@app.command()
def tick(id: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """One past tick."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.tick(id, **times()), display.tick)


@app.command()
def items(
    kind: str | None = None,
    state: Annotated[str | None, typer.Option(help="open or closed")] = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List goals, questions and the other items of working state."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.items(kind=kind, state=state, **times(None, known_at)), display.item)


@app.command()
def tail(
    since: Annotated[
        int | None, typer.Option(help="Start after this position. Default: the last 20 commits.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing events as they come.")
    ] = False,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """The audit trail: every event, with ids and no content. With --json, one a line."""
    with session(cortex, as_json) as here:
        zone = here.zone()
        while True:
            entries = here.cortex.audit(since=since, **times())
            for entry in entries:
                print(entry.model_dump_json(), flush=True) if as_json else display.audit_entry(entry, zone)
            if entries:
                since = entries[-1].position
            elif follow:
                time.sleep(FOLLOW_SECONDS)
            else:
                return
