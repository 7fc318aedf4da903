"""The `aura` command."""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from aura.errors import AuraError
from aura_services.cli import (
    backup,
    decisions,
    faces,
    files,
    knowledge,
    mailboxes,
    mind,
    notices,
    portfolio,
    recall,
    register,
    review,
    setup,
    signals,
    stack,
    state,
)
from aura_services.cli.options import print_json, safe

app = typer.Typer(
    help="AURA Cortex: the durable state of an agent. Start with `aura demo`, or `aura up --detach`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (
    stack,
    faces,
    files,
    signals,
    knowledge,
    register,
    portfolio,
    recall,
    review,
    decisions,
    state,
    mind,
    setup,
    backup,
):
    app.add_typer(commands.app)
app.add_typer(mailboxes.app)
app.add_typer(notices.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"aura {version('aura-cortex')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def commands_under(group: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    for name, each in group.commands.items():
        yield from commands_under(each, f"{name} ") if hasattr(each, "commands") else [(above + name, each)]


def with_examples() -> Any:
    root = typer.main.get_command(app)
    examples = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
    for name, command in commands_under(root):
        if name in examples:
            command.epilog = "\b\nExamples:\n" + "\n".join(f"  {each}" for each in examples[name])
    return root


def _fail(status: int, detail: str, code: int = 1, cause: str | None = None) -> None:
    if "--json" in sys.argv:
        print_json({"status": status, "detail": detail, **({"code": cause} if cause else {})})
    print(f"error: {safe(detail)}", file=sys.stderr)
    sys.exit(code)


def main() -> None:
    try:
        command = with_examples() if "--help" in sys.argv else app
        sys.exit(command(prog_name="aura", standalone_mode="--json" not in sys.argv))
    except typer.TyperException as error:
        _fail(422, error.format_message(), code=2)
    except AuraError as error:
        _fail(error.status, error.detail, cause=getattr(error, "code", None))
    except OSError as error:
        _fail(500, str(error))
