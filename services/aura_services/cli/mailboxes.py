"""Commands for the mailboxes that a cortex follows."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from aura_services.cli.options import AsJson, CortexName, say, session

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from aura import Cortex
    from aura.api import Mailbox

FIRST_CHECK_SECONDS = 20

app = typer.Typer()
mailboxes = typer.Typer(help="IMAP folders whose letters come in by themselves.", no_args_is_help=True)
app.add_typer(mailboxes, name="mailbox")


def _show(mailbox: "Mailbox", zone: "ZoneInfo") -> None:
    checked = f", checked {mailbox.checked_at.astimezone(zone):%Y-%m-%d %H:%M}" if mailbox.checked_at else ""
    say(f"{mailbox.name}: {mailbox.username} at {mailbox.host}:{mailbox.port}, {mailbox.state}{checked}")
    if mailbox.paused:
        say(f"  paused: {mailbox.paused}", "yellow")
    for each in mailbox.progress:
        failed = f" ({each.failed} with failures; see `aura files`)" if each.failed else ""
        say(f"  {each.name}: {each.read} read{failed}, {each.waiting} waiting, {each.skipped} skipped")
    for letter in mailbox.skipped:
        say(f"  skipped letter {letter.uid} of {letter.folder}: {letter.cause}")


def _after_first_check(cortex: "Cortex", name: str) -> list["Mailbox"]:
    deadline = time.monotonic() + FIRST_CHECK_SECONDS
    while True:
        found = [each for each in cortex.mailboxes() if each.name == name]
        if all(each.state != "starting" for each in found) or time.monotonic() > deadline:
            return found
        time.sleep(0.2)


@mailboxes.command("add")
def add(
    name: str,
    host: Annotated[str, typer.Option(help="The IMAP server.")],
    username: Annotated[str, typer.Option("--username", "--user")],
    password: Annotated[str, typer.Option(help="The name of a secret, as given to `aura secret set`.")],
    port: Annotated[int | None, typer.Option(help="Default: 993, or 143 with starttls.")] = None,
    security: Annotated[str, typer.Option(help="tls or starttls")] = "tls",
    folder: Annotated[list[str] | None, typer.Option(help="May be repeated. Default: INBOX.")] = None,
    since: Annotated[str | None, typer.Option(help="Leave out letters that arrived before this day.")] = None,
    interpret: Annotated[bool, typer.Option(help="Whether the model reads the letters.")] = True,
    every_seconds: Annotated[float | None, typer.Option(help="How often to check. Default: 60.")] = None,
    max_letter_bytes: Annotated[int | None, typer.Option(help="Skip larger ones. Default: 64 MiB.")] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Follow IMAP folders, read-only. Run again, it replaces the mailbox's settings."""
    with session(cortex, as_json) as here:
        written = here.cortex.add_mailbox(
            name,
            host=host,
            username=username,
            password=password,
            port=port,
            security=security,
            folders=folder or None,
            since=since,
            interpret=interpret,
            every_seconds=every_seconds,
            max_letter_bytes=max_letter_bytes,
        )
        here.done("Added", written)
        if not as_json:
            here.show_all(_after_first_check(here.cortex, name), _show)


@mailboxes.command("list")
def list_mailboxes(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Show how far each mailbox has been read, and why one is paused."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.mailboxes(), _show)


@mailboxes.command("remove")
def remove(name: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Stop following a mailbox. The letters that were read stay."""
    with session(cortex, as_json) as here:
        here.done("Removed", here.cortex.remove_mailbox(name))
