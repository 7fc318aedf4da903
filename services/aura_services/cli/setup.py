"""Commands that set up cortexes, predicates, operations, policy and tokens."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aura.errors import Invalid
from aura_services.cli import display
from aura_services.cli.options import (
    AsJson,
    CortexName,
    ExpiresIn,
    json_argument,
    lifetime_seconds,
    print_json,
    say,
    session,
    tell,
)

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from aura.api import Token

app = typer.Typer()


def _group(name: str, meaning: str) -> typer.Typer:
    group = typer.Typer(no_args_is_help=True, help=meaning)
    app.add_typer(group, name=name)
    return group


cortexes = _group("cortex", "Create and look at cortexes.")
predicates = _group("predicate", "Declare what a predicate holds.")
operations = _group("operation", "Declare what the cortex may propose to do.")
policies = _group("policy", "The Cedar policy that decides on actions.")
limits = _group("limits", "How many actions, and how much, in a period.")
secrets = _group("secret", "Passwords and keys that operations, mailboxes and notices name.")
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
    cardinality: Annotated[str, typer.Option(help="one at a time, many, or each (for events)")] = "one",
    type: Annotated[
        str, typer.Option(help="text, number, money, date, duration, boolean or entity")
    ] = "text",
    protected: Annotated[
        bool, typer.Option("--protected", help="Only a person may decide across origins.")
    ] = False,
    description: Annotated[str | None, typer.Option(help="Tells the model what it means.")] = None,
    phrase: Annotated[list[str] | None, typer.Option(help="How documents word it. May be repeated.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="How fast its claims lose rank: profile, regulation, market or task")
    ] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Declare a predicate: aura predicate set rent --type money."""
    with session(cortex, as_json) as here:
        here.done(
            "Declared",
            here.cortex.declare_predicate(
                name,
                cardinality,
                type=type,
                protected=protected,
                description=description,
                kind=kind,
                phrases=phrase or (),
            ),
        )


@predicates.command("load")
def load_predicates(
    vocabulary: Annotated[str, typer.Argument(help="`contracts`, or a file in TOML or JSON.")],
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Declare a whole vocabulary of predicates."""
    from aura.vocabularies import read_vocabulary

    names = ", ".join(read_vocabulary(vocabulary)["predicates"])
    with session(cortex, as_json) as here:
        written = here.cortex.load_predicates(vocabulary)
    tell(as_json, f"Declared {names}.", position=written.position)


@operations.command("set")
def set_operation(
    name: str,
    adapter: Annotated[
        str, typer.Option(help="webhook, email, nats, mcp, fetch, or an installed one")
    ] = "webhook",
    url: Annotated[str | None, typer.Option(help="The webhook's or the MCP server's.")] = None,
    settings: Annotated[str, typer.Option(help="The adapter's other settings, as a JSON object.")] = "{}",
    schema: Annotated[str | None, typer.Option(help="The JSON Schema of its arguments.")] = None,
    max_tries: Annotated[int | None, typer.Option(help="Where another try is safe.")] = None,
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
    """Declare an operation."""
    own = json_argument(settings, "--settings")
    if not isinstance(own, dict):
        raise Invalid("--settings: must be a JSON object")
    given = {
        "adapter": adapter,
        "url": url,
        "schema": schema and json_argument(schema, "--schema"),
        "idempotent": idempotent,
        "description": description,
        "approval_seconds": approval_seconds,
        "timeout_seconds": timeout_seconds,
        "max_tries": max_tries,
    }
    with session(cortex, as_json) as here:
        here.done("Declared", here.cortex.declare_operation(name, **given | own))


@policies.command("set")
def set_policy(
    file: Annotated[Path, typer.Argument(help="A file of Cedar.")],
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Replace the policy. With none, every action is denied."""
    from aura.files.utf8 import plain_utf8

    with session(cortex, as_json) as here:
        written = here.cortex.set_policy(plain_utf8(file))
        here.done("Policy set", written)
    for warning in () if as_json else written.warnings:
        say(f"Warning: {warning}.", "yellow")


@policies.command("test")
def try_policy(
    file: Annotated[Path, typer.Argument(help="A draft, in Cedar.")],
    last: Annotated[int | None, typer.Option(help="How many of the latest actions. Default: 1,000.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Show what a draft would have decided on past actions. Nothing changes."""
    from aura.files.utf8 import plain_utf8

    with session(cortex, as_json) as here:
        here.show_all(here.cortex.test_policy(plain_utf8(file), last=last), display.trial)


@limits.command("set")
def set_limits(
    limits: Annotated[
        str, typer.Argument(help='A JSON list, such as [{"period_seconds": 86400, "max_actions": 50}].')
    ],
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Replace the limits. [] removes them."""
    listed = json_argument(limits, "limits")
    with session(cortex, as_json) as here:
        here.done("Limits set", here.cortex.set_limits(listed if isinstance(listed, list) else [listed]))


@secrets.command("set")
def set_secret(name: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Keep a secret for one cortex of the embedded stack. Its value comes from standard input."""
    from pydantic import TypeAdapter

    from aura.adapters import SecretName
    from aura.domain.inputs import validated
    from aura.domain.names import plain
    from aura.home import Home
    from aura_services.admin.atomic_files import write_durably

    path = Home().operation_secrets / plain(cortex) / validated(TypeAdapter[str](SecretName), name)
    value = typer.prompt(name, hide_input=True) if sys.stdin.isatty() else sys.stdin.read()
    if not value.strip():
        raise Invalid("the secret is empty")
    write_durably(path, value.strip())
    tell(as_json, f"Kept in {path}.", path=str(path))


@tokens.command("create")
def create_token(
    role: Annotated[str, typer.Option(help="reader, producer, agent, reviewer, operator or admin")],
    cortex: Annotated[
        list[str] | None,
        typer.Option("--cortex", "-c", help="May be repeated; '*' is all. Default: default."),
    ] = None,
    origin: Annotated[
        list[str] | None,
        typer.Option(help="An origin that it may speak for, such as 'mail:*'. Default: any."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="Who holds it, for the audit and the policy.")] = None,
    expires_in: ExpiresIn = None,
    as_json: AsJson = False,
) -> None:
    """Print a new token. It is shown once, and stored only as a hash."""
    with session("default", as_json) as here:
        token = here.cortex.create_token(
            role,
            cortexes=cortex,
            origins=origin or None,
            name=name,
            expires_in_seconds=lifetime_seconds(expires_in),
        )
    print_json(token.model_dump(mode="json")) if as_json else print(token.token)


def _show_token(token: "Token", zone: "ZoneInfo") -> None:
    until = ""
    if ends := token.expires_at:
        until = (
            f", {'expired' if ends <= datetime.now(UTC) else 'until'} {ends.astimezone(zone):%Y-%m-%d %H:%M}"
        )
    say(f"{token.id}  {token.name}: {token.role} of {', '.join(token.cortexes)}{until}")


@tokens.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens that are not revoked."""
    with session("default", as_json) as here:
        here.show_all(here.cortex.tokens(), _show_token)


@tokens.command("revoke")
def revoke_token(id: str, as_json: AsJson = False) -> None:
    """Revoke a token, by the id that `aura token list` shows."""
    with session("default", as_json) as here:
        here.done("Revoked", here.cortex.revoke_token(id))
