"""Commands by which a person decides: about claims, entities and actions."""

from typing import Annotated

import typer

from aura import api
from aura_services.cli import display
from aura_services.cli.options import AsJson, CortexName, KnownAt, Reason, json_argument, say, session, times

app = typer.Typer()


@app.command()
def retract(claim: str, reason: Reason, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Withdraw a claim. It stays readable, and what rests on it is flagged."""
    with session(cortex, as_json) as here:
        here.done("Retracted", here.cortex.retract(claim, reason))


@app.command()
def reinstate(claim: str, reason: Reason, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Undo a claim's retraction."""
    with session(cortex, as_json) as here:
        here.done("Reinstated", here.cortex.reinstate(claim, reason))


@app.command()
def confirm(
    claims: list[str],
    reason: Annotated[str | None, typer.Option(help="Why. It is kept with the decision.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Vouch for a model's readings. A later reading can then only dispute them."""
    with session(cortex, as_json) as here:
        for claim in claims:
            here.done("Confirmed", here.cortex.confirm(claim, reason))


@app.command()
def correct(
    claim: str, value: str, reason: Reason, cortex: CortexName = "default", as_json: AsJson = False
) -> None:
    """Put the right value in a claim's place. No model can undo it."""
    with session(cortex, as_json) as here:
        typed = json_argument(value, "value") if value.startswith("{") else value
        here.done("Corrected by", here.cortex.correct(claim, typed, reason))


@app.command()
def correct_dates(
    claim: str,
    reason: Reason,
    valid_from: Annotated[str | None, typer.Option(help="The first day on which it holds.")] = None,
    valid_to: Annotated[str | None, typer.Option(help="The first day on which it no longer holds.")] = None,
    open_ended: Annotated[bool, typer.Option("--open-ended", help="Take its end away.")] = False,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Give a claim the right period. The wrong one is retracted."""
    with session(cortex, as_json) as here:
        done = here.cortex.correct_dates(
            claim, reason, valid_from=valid_from, valid_to=valid_to, open_ended=open_ended
        )
        here.done("Corrected by", done)


@app.command()
def report(
    claims: list[str], reason: Reason, cortex: CortexName = "default", as_json: AsJson = False
) -> None:
    """Report claims that cannot all be true, where no rule can see it."""
    with session(cortex, as_json) as here:
        here.done("Opened", here.cortex.report(claims, reason))


@app.command()
def resolve(
    contradiction: str,
    claim: str,
    reason: Reason,
    side: Annotated[
        list[str] | None, typer.Option(help="A side that you have seen. Any that you do not name stays open.")
    ] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Decide a contradiction in favour of one of its claims."""
    with session(cortex, as_json) as here:
        here.done("Resolved", here.cortex.resolve(contradiction, claim, reason, sides=side))


@app.command()
def merge(
    entities: list[str], reason: Reason, cortex: CortexName = "default", as_json: AsJson = False
) -> None:
    """Declare that these entities are one."""
    with session(cortex, as_json) as here:
        here.done("Merged as", here.cortex.merge(entities, reason))


@app.command()
def unmerge(merge: str, reason: Reason, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Undo a merge, by its id. Every claim and contradiction goes back."""
    with session(cortex, as_json) as here:
        here.done("Undid", here.cortex.unmerge(merge, reason))


@app.command()
def distinguish(
    first: str, second: str, reason: Reason, cortex: CortexName = "default", as_json: AsJson = False
) -> None:
    """Record that two entities only look alike, so that no merge of them is suggested again."""
    with session(cortex, as_json) as here:
        here.done("Recorded as", here.cortex.distinguish(first, second, reason))


def _name_decision(found: api.NameDecision, _: object) -> None:
    undone = f"; undone by {found.undoing.by}" if found.undoing else ""
    say(f"{found.id}  {' | '.join(found.names)}: {found.kind} by {found.decision.by}{undone}")


@app.command()
def name_decisions(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """List the entities that people have merged or distinguished, the latest first."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.name_decisions(**times()), _name_decision)


@app.command()
def propose(
    operation: str,
    arguments: Annotated[str, typer.Argument(help="A JSON object.")],
    reason: Reason,
    premise: Annotated[list[str] | None, typer.Option(help="A claim that it rests on.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Propose an action. The policy decides what comes of it."""
    with session(cortex, as_json) as here:
        here.done(
            "Proposed",
            here.cortex.propose(
                operation, json_argument(arguments, "arguments"), reason, premises=premise or ()
            ),
        )


@app.command()
def actions(
    state: Annotated[str | None, typer.Option(help="Such as awaiting_approval.")] = None,
    operation: str | None = None,
    words: Annotated[str | None, typer.Option(help="In its reason, arguments or proposer.")] = None,
    known_at: KnownAt = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """List actions."""
    with session(cortex, as_json) as here:
        here.show_all(
            here.cortex.actions(state=state, operation=operation, q=words, **times(None, known_at)),
            display.action,
        )


@app.command()
def action(
    id: str, known_at: KnownAt = None, cortex: CortexName = "default", as_json: AsJson = False
) -> None:
    """One action, with each of its steps."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.action(id, **times(None, known_at)), display.action)


@app.command()
def approve(
    id: str,
    digest: Annotated[str | None, typer.Option(help="Approve only if this is the action's digest.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Approve an action that waits for a person. Its proposer cannot."""
    with session(cortex, as_json) as here:
        found = here.cortex.action(id, **times())
        if not as_json:
            display.action(found, here.zone())
        here.done("Approved", here.cortex.approve(id, digest or found.digest))


@app.command()
def reject(id: str, reason: Reason, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Refuse an action that has not started."""
    with session(cortex, as_json) as here:
        here.done("Rejected", here.cortex.reject(id, reason))


@app.command()
def revise(
    id: str,
    arguments: Annotated[str, typer.Argument(help="A JSON object.")],
    reason: Reason,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Reject an action, and propose it with other arguments. The policy decides on that anew."""
    with session(cortex, as_json) as here:
        here.done("Proposed", here.cortex.revise(id, json_argument(arguments, "arguments"), reason))


@app.command()
def settle(
    id: str,
    outcome: Annotated[str, typer.Argument(help="succeeded or failed")],
    reason: Reason,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Say what came of an action whose outcome is unknown."""
    with session(cortex, as_json) as here:
        here.done("Settled", here.cortex.settle(id, outcome, reason))


@app.command()
def pause(reason: Reason, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Stop all of a cortex's effects. Thinking and approving go on."""
    with session(cortex, as_json) as here:
        here.done("Paused", here.cortex.pause(reason))


@app.command()
def resume(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Let effects go out again."""
    with session(cortex, as_json) as here:
        here.done("Resumed", here.cortex.resume())
