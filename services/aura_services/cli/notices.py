"""Commands for the channels through which people are told of what waits."""

from typing import TYPE_CHECKING, Annotated

import typer

from aura_services.cli.options import AsJson, CortexName, say, session

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from aura.api import Channel

app = typer.Typer()
notify = typer.Typer(help="Tell people of what waits: by e-mail, in a chat, and so on.", no_args_is_help=True)
app.add_typer(notify, name="notify")


def _show(channel: "Channel", zone: "ZoneInfo") -> None:
    last = f", the last at {channel.sent_at.astimezone(zone):%Y-%m-%d %H:%M}" if channel.sent_at else ""
    holds = "with content" if channel.content else "no content"
    say(f"{channel.id}  {channel.service} {channel.url}: {holds}, {channel.sent} sent{last}")
    if channel.failing:
        say(f"  failing: {channel.failing}", "yellow")


@notify.command("add")
def add(
    url: Annotated[str, typer.Argument(help="An Apprise URL. ${NAME} stands for the value of a secret.")],
    content: Annotated[bool, typer.Option("--content", help="Let notices hold names and values.")] = False,
    gather_seconds: Annotated[
        float | None, typer.Option(help="How long news is gathered into one notice. Default: 30.")
    ] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Send notices to a URL. Run again, it replaces that channel's settings."""
    with session(cortex, as_json) as here:
        here.done("Added", here.cortex.add_channel(url, content=content, gather_seconds=gather_seconds))


@notify.command("list")
def list_channels(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """List the channels, and why one is failing."""
    with session(cortex, as_json) as here:
        here.show_all(here.cortex.channels(), _show)


@notify.command("test")
def send_trial(id: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Send a test notice now."""
    with session(cortex, as_json) as here:
        here.show(here.cortex.test_channel(id), lambda channel, _: say(f"Sent to {channel.url}."))


@notify.command("remove")
def remove(id: str, cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Stop sending notices to a channel, by the id that `aura notify list` shows."""
    with session(cortex, as_json) as here:
        here.done("Removed", here.cortex.remove_channel(id))
