"""Commands that set up cortexes, predicates, operations, policy and tokens."""

from pathlib import Path
from typing import Annotated

import typer

from aura_services.cli.options import AsJson, CortexName, json_argument, print_json, say, session

app = typer.Typer()


def _group(name: str, meaning: str) -> typer.Typer:
    group = typer.Typer(no_args_is_help=True, help=meaning)
    app.add_typer(group, name=name)
    return group


cortexes = _group("cortex", "Create and look at cortexes.")
predicates = _group("predicate", "Declare what a predicate holds.")
operations = _group("operation", "Declare what the cortex may propose to do.")
policies = _group("policy", "The Cedar policy that decides on actions.")
tokens = _group("token", "Tokens for the HTTP API.")


@cortexes.command("set")
def set_cortex(
    name: str,
    identity: Annotated[
        str | None, typer.Option(help="Who the cortex is and what it is for; each view starts with it.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="The zone of dates that have no time, such as Europe/Moscow.")
    ] = None,
    min_wake_seconds: Annotated[
        float | None, typer.Option(help="The soonest that a tick may ask to be woken.")
    ] = None,
    daily_ticks: Annotated[
        int | None, typer.Option(help="It pauses until midnight UTC after so many ticks.")
    ] = None,
    daily_tokens: Annotated[int | None, typer.Option(help="And after so many tokens.")] = None,
    daily_reflections: Annotated[
        int | None, typer.Option(help="Reflection ticks a day; 0 turns them off.")
    ] = None,
    reflect_after_seconds: Annotated[
        float | None, typer.Option(help="How long it must be quiet before one.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create a cortex, or change the settings given."""
    with session(name, as_json) as here:
        written = here.cortex.configure(
            identity=identity,
            timezone=timezone,
            min_wake_seconds=min_wake_seconds,
            daily_ticks=daily_ticks,
            daily_tokens=daily_tokens,
            daily_reflections=daily_reflections,
            reflect_after_seconds=reflect_after_seconds,
        )
        here.done("Set", written)


@cortexes.command("show")
def show_cortex(
    name: Annotated[str, typer.Argument(envvar="AURA_CORTEX")] = "default", as_json: AsJson = False
) -> None:
    """A cortex's settings, predicates, operations and policy, as JSON."""
    with session(name, as_json) as here:
        print_json(here.cortex.describe().model_dump(mode="json"))


@predicates.command("set")
def set_predicate(
    name: str,
    cardinality: Annotated[str, typer.Option(help="one value at a time, or many")] = "one",
    type: Annotated[str, typer.Option(help="text, number, money, date, boolean or entity")] = "text",
    protected: Annotated[
        bool, typer.Option("--protected", help="Only a person may decide across origins.")
    ] = False,
    description: Annotated[str | None, typer.Option(help="Tells the model what it means.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Declare a predicate: aura predicate set rent --type money."""
    with session(cortex, as_json) as here:
        here.done(
            "Declared",
            here.cortex.declare_predicate(
                name, cardinality, type=type, protected=protected, description=description
            ),
        )


@operations.command("set")
def set_operation(
    name: str,
    url: Annotated[str, typer.Option(help="Where the webhook POSTs.")],
    schema: Annotated[str, typer.Option(help="The JSON Schema of its arguments.")] = '{"type": "object"}',
    idempotent: Annotated[
        bool, typer.Option("--idempotent", help="The receiver honours Idempotency-Key.")
    ] = False,
    description: Annotated[str | None, typer.Option(help="Tells the model what it does.")] = None,
    approval_seconds: Annotated[
        float | None, typer.Option(help="How long an action may wait for approval.")
    ] = None,
    timeout_seconds: Annotated[float | None, typer.Option(help="How long the receiver may take.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Declare a webhook operation."""
    with session(cortex, as_json) as here:
        written = here.cortex.declare_operation(
            name,
            adapter="webhook",
            url=url,
            schema=json_argument(schema, "--schema"),
            idempotent=idempotent,
            description=description,
            approval_seconds=approval_seconds,
            timeout_seconds=timeout_seconds,
        )
        here.done("Declared", written)


@policies.command("set")
def set_policy(
    file: Annotated[Path, typer.Argument(help="A file of Cedar.")],
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Replace the policy. With none, every action is denied."""
    from aura.readers.encodings import decoded

    with session(cortex, as_json) as here:
        here.done("Policy set", here.cortex.set_policy(decoded(file.read_bytes())))


@tokens.command("create")
def create_token(
    role: Annotated[str, typer.Option(help="reader, producer, agent, operator or admin")],
    cortex: Annotated[
        list[str] | None,
        typer.Option("--cortex", "-c", help="May be repeated; '*' is all. Default: default."),
    ] = None,
    origin: Annotated[
        list[str] | None,
        typer.Option(help="An origin that it may speak for, such as 'mail:*'. Default: any."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="Who holds it, for the audit and the policy.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a new token. It is shown once, and stored only as a hash."""
    with session("default", as_json) as here:
        token = here.cortex.create_token(role, cortexes=cortex, origins=origin or None, name=name)
    print_json(token.model_dump(mode="json")) if as_json else print(token.token)


@tokens.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the live tokens."""
    with session("default", as_json) as here:
        here.show_all(
            here.cortex.tokens(),
            lambda each, _: say(f"{each.id}  {each.name}: {each.role} of {', '.join(each.cortexes)}"),
        )


@tokens.command("revoke")
def revoke_token(id: str, as_json: AsJson = False) -> None:
    """Revoke a token, by the id that `aura token list` shows."""
    with session("default", as_json) as here:
        here.done("Revoked", here.cortex.revoke_token(id))
