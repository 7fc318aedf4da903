"""Commands that send signals and look at them."""

import os
from typing import Annotated

import typer

from aura.errors import Invalid
from aura_services.cli import display
from aura_services.cli.options import (
    AsJson,
    CortexName,
    json_argument,
    print_json,
    say,
    session,
    times,
)

app = typer.Typer()


@app.command()
def send(
    text: Annotated[
        str | None, typer.Argument(help="What was said. The model reads it unless --claim is given.")
    ] = None,
    id: Annotated[
        str | None, typer.Option(help="Your own id for it, which makes sending it again safe.")
    ] = None,
    origin: Annotated[str | None, typer.Option(help="Who speaks: a contract, the CRM, a sender.")] = None,
    occurred_at: Annotated[str | None, typer.Option(help="When it was said.")] = None,
    thread: str | None = None,
    speaker: str | None = None,
    kind: Annotated[
        str | None, typer.Option(help="profile, regulation, market or task: how it ages.")
    ] = None,
    importance: Annotated[float | None, typer.Option(help="From 0 to 1, for search. Default: 0.5.")] = None,
    claim: Annotated[
        list[str] | None, typer.Option(help='A claim as JSON: {"subject": …, "predicate": …, "value": …}.')
    ] = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="Wait for the model to read it, and show its claims.")
    ] = False,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Send one signal."""
    from aura.home import Home
    from aura_services.cli.waiting import interpreted

    claims = [json_argument(each, "--claim") for each in claim or ()]
    with session(cortex, as_json) as here:
        receipt = here.cortex.send(
            id=id,
            origin=origin,
            occurred_at=occurred_at,
            thread=thread,
            speaker=speaker,
            kind=kind,
            importance=importance,
            text=text,
            claims=claims,
        )
        if not as_json:
            say(
                f"{'Already had' if receipt.duplicate else 'Stored'} signal {receipt.id} (position "
                f"{receipt.position})"
            )
        if wait and not claims and not os.environ.get("AURA_URL") and Home().last_state().model == "none":
            raise Invalid("the signal is stored, but AURA_MODEL is 'none', so no model will read it")
        if wait:
            signal = interpreted(here.cortex, receipt.id)
            receipt.claims = signal.claims
            if signal.status == "parked":
                raise Invalid(f"the signal is stored, and parked: {signal.cause}")
            if not as_json:
                here.show_all(map(here.cortex.claim, signal.claims), display.claim)
                for refusal in here.cortex.refusals(signal=receipt.id):
                    display.refused_reading(refusal, here.zone())
        if as_json:
            print_json(receipt.model_dump(mode="json"))


@app.command()
def signal(id: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Show one signal, and whether it has been read."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.signal(id, **times()), display.signal)


@app.command()
def signals(
    status: Annotated[str | None, typer.Option(help="stored, waiting, interpreted, parked or erased")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List signals."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.signals(status=status, **times()), display.signal_line)


@app.command()
def rejections(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """List input from NATS that was refused, with the cause."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.rejections(**times()), display.rejection)


@app.command()
def retry(id: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Put a parked signal back in line, or have any signal read again."""
    with session(cortex, as_json) as here:
        here.done("Queued", here.cortex.retry(id))
