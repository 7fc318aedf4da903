"""Commands that prove, copy, restore, move and erase what is kept."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aura.errors import Invalid
from aura_services.cli.options import AsJson, CortexName, print_json, say, session, tell

if TYPE_CHECKING:
    from aura.api import Erasure

app = typer.Typer()


@app.command()
def rebuild(as_json: AsJson = False) -> None:
    """Replay the log into new projections. Reads go on meanwhile; nothing is published or done again."""
    from aura_services.cli import operations

    commits = operations.rebuild()
    tell(as_json, f"Rebuilt from {commits} commits.", commits=commits)


@app.command()
def verify(
    seal: Annotated[Path | None, typer.Option(help="A file from `aura seal`, to find a cut tail.")] = None,
    log_only: Annotated[
        bool, typer.Option("--log-only", help="Skip the replay, which is the slow part.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check every commit's signature, each cortex's chain against its seals, and the projections."""
    from dataclasses import asdict

    from aura_services.cli import operations

    report = operations.verify(seal, replay=not log_only)
    if as_json:
        print_json({"ok": not report.faults, **asdict(report)})
    else:
        say(f"{report.commits} commits checked: {len(report.faults) or 'no'} faults.")
        for cortex, position in report.sealed_to.items():
            say(f"{cortex}: order proven up to position {position}")
        if not (report.faults or log_only):
            say("The projections equal a replay.")
        for line in report.quarantined:
            say(f"quarantined: {line}", "yellow")
        for line in report.faults:
            say(f"fault: {line}", "red")
    raise typer.Exit(1 if report.faults else 0)


@app.command()
def seal(file: Path, as_json: AsJson = False) -> None:
    """Seal every cortex now, and write the seals to a file to keep elsewhere. It holds no content."""
    from aura_services.admin.atomic_files import SHARED, write_durably
    from aura_services.cli import operations

    if file.exists():
        raise Invalid(f"{file} exists, and an earlier seal is proof that a new one is not; give a new name")
    kept = operations.seal()
    write_durably(file, kept.model_dump_json(indent=2), SHARED)
    positions = {each.cortex: each.position for each in kept.seals}
    tell(as_json, f"Sealed. Keep {file} elsewhere, for `aura verify --seal`.", seals=positions)


@app.command()
def backup(file: Path, as_json: AsJson = False) -> None:
    """Copy the running installation into one file. It holds all content and secrets."""
    from aura_services.cli import operations

    if file.is_dir():
        raise Invalid(f"{file} is a folder; name a file")
    position = operations.backup(file)
    tell(as_json, f"Backed up to position {position}. Keep {file} private.", position=position)


@app.command()
def restore(file: Path, as_json: AsJson = False) -> None:
    """Put a backup into a new AURA_HOME, or into your own empty servers. Effects start paused."""
    from aura_services.cli import operations

    done = operations.restore(file)
    tell(
        as_json,
        f"Restored to position {done.position}. Effects are paused in: {', '.join(done.paused)}. "
        f"Unfinished actions, now unknown: {len(done.unknown)}.\n"
        "Start the services. Repeat what was done since the backup: erasures, revoked tokens and changes of "
        "policy. Settle the unknown actions, then run `aura resume` for each cortex.",
        **done._asdict(),
    )


@app.command()
def move(
    cortex: str,
    to: Annotated[Path, typer.Option(help="The other installation's AURA_HOME, or its root's secrets file.")],
    to_nats: Annotated[str | None, typer.Option(help="With a secrets file: its AURA_NATS_URL.")] = None,
    to_postgres: Annotated[
        str | None, typer.Option(help="With a secrets file: its AURA_POSTGRES_URL.")
    ] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="Call off a move that was interrupted.")] = False,
    as_json: AsJson = False,
) -> None:
    """Move a cortex to another installation, with its positions and proofs. If interrupted, run it again."""
    from aura_services.cli import operations

    if cancel:
        operations.cancel_move(cortex, to, to_nats, to_postgres)
        return tell(as_json, f"Cancelled. Cortex {cortex} stays here.", cortex=cortex, cancelled=True)
    position = operations.move(cortex, to, to_nats, to_postgres)
    return tell(
        as_json,
        f"Moved {cortex}, up to position {position}. Its content is destroyed here.\n"
        "In the other installation, create its tokens. Then point its producers and subscribers there.",
        cortex=cortex,
        position=position,
    )


def _show(doomed: "Erasure", _: object = None) -> None:
    for each in doomed.items:
        say(f"{each.kind:10}{each.id}  {' '.join(each.text.split())}")
    say(f"To be destroyed: {_counts(doomed)}. Digest: {doomed.digest}")
    if doomed.others:
        say(f"Claims about these go with their evidence: {', '.join(doomed.others)}.", "yellow")
    _warn(doomed)


def _counts(doomed: "Erasure") -> str:
    return ", ".join(f"{kind} {count}" for kind, count in doomed.counts.items()) or "nothing"


def _warn(doomed: "Erasure") -> None:
    if doomed.unsearched:
        say(f"These originals could not be searched for it: {', '.join(doomed.unsearched)}.", "yellow")
    if doomed.beyond_reach:
        say(f"The name is also in {', '.join(doomed.beyond_reach)}, which no erasure reaches.", "yellow")


@app.command()
def erase(
    id: Annotated[str | None, typer.Argument(help="A signal, a rejected input or a file.")] = None,
    entity: Annotated[str | None, typer.Option(help="Erase all that is held about this entity.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why. It is kept for ever, so name nobody.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Only show what would go.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(help="An id that only seems to be about the entity.")
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Erase whatever is held about it now, without asking.")
    ] = False,
    digest: Annotated[
        str | None, typer.Option(help="A preview's: erase exactly what it showed, or nothing.")
    ] = None,
    cortex: CortexName = "default",
    as_json: AsJson = False,
) -> None:
    """Destroy a signal, a file or an entity, and all that came from it. This cannot be undone."""
    if bool(id) == bool(entity):
        raise Invalid("give either an id or --entity")
    if id and (keep or digest):
        raise Invalid("--keep and --digest go only with --entity")
    with session(cortex, as_json) as here:
        if preview:
            return here.show(here.cortex.preview_erasure(signal=id, subject=entity, keep=keep or ()), _show)
        if not reason:
            raise Invalid("--reason is needed; or use --preview")
        if entity:
            doomed = here.cortex.preview_erasure(subject=entity, keep=keep or ())
            if not (yes or digest):
                if as_json or not sys.stdin.isatty():
                    raise Invalid("look at --preview first, then add its --digest, or --yes")
                _show(doomed)
                typer.confirm("Destroy all this?", abort=True)
            written = here.cortex.erase_entity(
                entity, reason, keep=keep or (), digest=digest or doomed.digest
            )
            if not as_json:
                say(f"Destroying: {_counts(doomed)}.")
                _warn(doomed)
        else:
            written = here.cortex.erase(id or "", reason)
        print("The erasure is in the log. Waiting for the projector to destroy the keys ...", file=sys.stderr)
        here.cortex.audit(commits=1)
        here.done("Erased", written)
