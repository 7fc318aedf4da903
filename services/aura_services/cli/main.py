"""The `aura` command."""

import sys

import typer

from aura.domain.errors import AuraError
from aura_services.cli import decisions, files, knowledge, mind, recall, setup, signals, stack, state
from aura_services.cli.options import safe

app = typer.Typer(
    help="AURA Cortex: the durable state of an agent. Start with `aura demo`, or `aura up --detach`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (stack, files, signals, knowledge, recall, decisions, state, mind, setup):
    app.add_typer(commands.app)


def main() -> None:
    try:
        app(prog_name="aura")
    except AuraError as error:
        sys.exit(f"error: {safe(error.detail)}")
    except OSError as error:
        sys.exit(f"error: {error}")
