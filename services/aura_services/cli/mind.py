"""Commands about ticks and the audit."""

import sys
import time
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from aura_services.cli import display
from aura_services.cli.options import (
    AsJson,
    CortexName,
    KnownAt,
    ValidAt,
    json_argument,
    print_json,
    say,
    session,
    times,
)

app = typer.Typer()
exports = typer.Typer(no_args_is_help=True, help="Take data out.")
app.add_typer(exports, name="export")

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
    """One past tick: its view, reply, refusals, tokens and time."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.tick(id, **times()), display.tick)


@app.command()
def reflect(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Have a reflection tick now: summaries, merges, rules and re-checks."""
    with session(cortex, as_json) as here:
        here.done("Queued", here.cortex.reflect())


@exports.command()
def experience(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    chat: Annotated[
        bool, typer.Option("--chat", help="Chat fine-tuning form, of the ticks with no refusal or erasure.")
    ] = False,
    cortex: CortexName = "default",
    as_json: Annotated[bool, typer.Option("--json", help="It always is.")] = True,
) -> None:
    """JSON Lines of each tick's view, decision, provenance and observed outcome."""
    with (
        session(cortex, as_json) as here,
        output.open("w", encoding="utf-8") if output else nullcontext(sys.stdout) as file,
    ):
        for each in here.cortex.experience(**times()):
            if not chat:
                print(each.model_dump_json(exclude={"messages"}), file=file)
            elif each.messages and not each.refusals:
                print(each.model_dump_json(include={"messages"}), file=file)


@app.command()
def replay(
    model: Annotated[str, typer.Option(help="A model's name, or 'local' for the running stack's own.")],
    url: Annotated[
        str | None, typer.Option(help="Default: AURA_MODEL_URL. The key is AURA_MODEL_KEY.")
    ] = None,
    since: Annotated[int, typer.Option(help="Only ticks after this position.")] = 0,
    last: Annotated[int, typer.Option(min=1, help="At most this many, the latest.")] = 100,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Run past ticks on another model, and show what it would decide otherwise. Commits nothing."""
    from aura_services.cli import operations

    found = operations.replay(
        cortex, model, url, since, last, (lambda _: None) if as_json else display.difference
    )
    differing = sum(bool(each.only_then or each.only_now or each.failure) for each in found)
    if as_json:
        print_json({"items": [asdict(each) for each in found], "differing": differing})
    else:
        say(f"{differing} of {len(found)} ticks differ.")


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
