"""Commands that run an installation."""

import gc
import os
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from aura.errors import AuraError
from aura_services.cli.faces import console_link
from aura_services.cli.options import AsJson, CortexName, print_json, safe, say, tell

app = typer.Typer()


def _announce(as_json: bool) -> None:
    from aura.home import Home

    home = Home()
    state = home.running()
    url = state.public_url or state.client["AURA_URL"]
    link = console_link(url, state.tokens["operator"])
    if as_json:
        return print_json({"url": url, "console": link, "model": state.model, "notice": state.notice})
    say(f"AURA is up at {url}, with its data in {home.path}. Model: {state.model}.")
    say(f"The console (this link signs in; keep it private): {link}")
    if sys.stdout.isatty():  # an admin's token must not reach a log
        say(f"To set it up, as an admin: {console_link(url, state.client['AURA_TOKEN'])}")
    else:
        say("For a link that can also set it up: aura console NAME --role admin --all-cortexes")
    if state.notice:
        say(state.notice, "yellow")


@app.command()
def up(
    detach: Annotated[
        bool, typer.Option("--detach", "-d", help="Return when it is ready, and leave it running.")
    ] = False,
    host: Annotated[str, typer.Option(help="The gateway's IP address; 0.0.0.0 is all.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(help="The gateway's port. Default: 8420.")] = None,
    public_url: Annotated[str | None, typer.Option(help="Where people reach it, for links.")] = None,
    tls_cert: Annotated[Path | None, typer.Option(help="The certificate with its chain, in PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="The certificate's key, in PEM.")] = None,
    detached: Annotated[bool, typer.Option("--detached", hidden=True)] = False,
    as_json: AsJson = False,
) -> None:
    """Start the embedded stack: NATS, PostgreSQL, the model and the services."""
    from aura.home import Home
    from aura_services.embedded import daemon

    given = {"PORT": port, "PUBLIC_URL": public_url, "TLS_CERT": tls_cert, "TLS_KEY": tls_key}
    os.environ.update({f"AURA_{name}": str(value) for name, value in given.items() if value is not None})
    if not detach:
        daemon.run_until_stopped(daemon.let_go if detached else lambda: _announce(as_json), host)
    elif Home().is_up():
        _announce(as_json)
        print(
            "It was running already, and keeps its settings. To change them, `aura down` first.",
            file=sys.stderr,
        )
    elif daemon.detach(host):
        _announce(as_json)
    else:
        raise typer.Exit(1)


@app.command()
def down(as_json: AsJson = False) -> None:
    """Stop the embedded stack. Its data stays."""
    from aura.home import Home
    from aura_services.embedded import daemon

    stopped = daemon.stop(Home())
    tell(as_json, "Stopped." if stopped else "It was not running.", stopped=stopped)


@app.command()
def env(as_json: AsJson = False) -> None:
    """Print the running stack's addresses and credentials: eval "$(aura env)"."""
    from aura.home import Home

    client = Home().running().client
    if as_json:
        print_json(client)
    else:
        print("\n".join(f"export {name}={shlex.quote(value)}" for name, value in client.items()))


@app.command()
def status(
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if anything needs an admin.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show processes, lag, backlog and spending."""
    from aura import Cortex
    from aura.home import Home
    from aura.settings import SERVICES

    home = Home()
    local = home.last_state() if home.is_up() else None
    report: dict[str, Any] = {"processes": local.processes if local else {}, "model": local and local.model}
    try:
        with Cortex() as cortex:
            report |= cortex.status().model_dump(mode="json")
    except AuraError as error:
        if local is None:
            raise
        report["trouble"] = error.detail  # the processes are worth showing most when one is down
    down = [f"{name} is not running" for name in SERVICES if local and name not in local.processes]
    report["troubles"] = down + report.get("troubles", [])
    print_json(report) if as_json else _show_status(report)
    if check and (troubles := [*filter(None, [report.get("trouble")]), *report["troubles"]]):
        print("\n".join(f"trouble: {safe(each)}" for each in troubles), file=sys.stderr)
        raise typer.Exit(1)


def _show_status(report: dict[str, Any]) -> None:
    for name in ("model", "processes", "lag", "backlog", "spending", "quarantined", "stopped", "trouble"):
        value = report.get(name)
        if isinstance(value, dict):
            value = ", ".join(f"{key} {each}" for key, each in value.items())
        if value or name == "lag":
            say(f"{name:12}{value}")
    for each in report.get("cortexes", ()):
        say(
            f"cortex {each['name']}: {each['waiting']} waiting, {each['parked']} parked, "
            f"{each['refused']} refused, "
            f"{each['ticks']} ticks"
        )
        if each["reading"]:
            from aura_services.cli.backlog import progress_line

            say(f"  {progress_line(each['reading'])}")
        if each["effects_paused"]:
            say("  its effects are paused until `aura resume`", "yellow")
        if each["paused"]:
            say(f"  paused: {each['paused']}", "yellow")
    if report["troubles"]:
        say(f"troubles: {len(report['troubles'])}; `aura status --check` lists them", "yellow")


@app.command()
def doctor(cortex: CortexName = "default", as_json: AsJson = False) -> None:
    """Name what is missing or stuck, and how to mend it."""
    from aura_services.cli.doctor import findings

    found = list(findings(cortex))
    ok = all(each.state != "fault" for each in found)
    if as_json:
        print_json({"ok": ok, "items": [each._asdict() for each in found]})
    for each in () if as_json else found:
        say(f"{each.state:6}{each.name}: {each.detail}", {"fault": "red", "note": "yellow"}.get(each.state))
        if each.mend:
            say(f"      {each.mend}")
    raise typer.Exit(0 if ok else 1)


@app.command()
def serve(
    name: Annotated[
        str, typer.Argument(help="ingest, projector, tick-runner, authorizer, action-adapters or gateway")
    ],
) -> None:
    """Run one service, configured by the environment. Beside `aura up`, it is one more replica."""
    gc.disable()  # loading allocates much and frees nothing; the runtime turns it on again
    from aura_services.cli import operations

    operations.serve(name)


@app.command(hidden=True)
def healthy() -> None:
    """A container's health check."""
    import os

    from aura_services.runtime.health import HEALTHY, answers

    raise typer.Exit(0 if answers(int(os.environ.get("AURA_HEALTH_PORT", "8420")), HEALTHY) else 1)


@app.command()
def init(
    folder: Path,
    backup: Annotated[Path | None, typer.Option("--from", help="Take them from this backup.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write the secrets of a new installation on your own servers, a subfolder for each holder."""
    from aura_services.admin.installation import write_secrets

    if backup:
        from aura_services.admin.backup import opened
        from aura_services.admin.restore import adopt_secrets

        with opened(backup) as (manifest, _):
            adopt_secrets(folder, manifest)
    write_secrets(folder)
    tell(as_json, f"The secrets are in {folder}.", folder=str(folder))


@app.command()
def provision(
    print_token: Annotated[bool, typer.Option("--print-token", help="Print the admin token alone.")] = False,
    as_json: AsJson = False,
) -> None:
    """Prepare your own servers: streams, certificates, tables and the admin token. Safe to repeat."""
    from aura_services.cli import operations

    token = operations.provision()
    tell(as_json, token if print_token else "Provisioned.", token=token if print_token else None)


@app.command()
def demo(
    as_json: AsJson = False,
    keep: Annotated[bool, typer.Option("--keep", help="Leave its stack running.")] = False,
) -> None:
    """Tell the story of one lease, on a stack and in a home of its own."""
    from aura_services.demo.story import run

    summary = run(keep, quiet=as_json)
    if as_json:
        print_json(summary)
