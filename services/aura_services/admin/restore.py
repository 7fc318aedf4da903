"""Puts a backup into empty servers. The world has gone on since, so nothing acts until a person says so."""

from collections.abc import Mapping
from pathlib import Path
from typing import IO, NamedTuple

from aura.adapters import Outcome
from aura.commands import charter
from aura.commands.actions import conclude
from aura.core import Core
from aura.domain.actions.states import UNFINISHED
from aura.errors import Conflict
from aura.log import layout
from aura.log.broker import Broker
from aura.log.snapshots import copy_in
from aura.log.streams import streams_of
from aura.settings import Settings
from aura.store.queries import actions
from aura.store.queries.status import cortex_names
from aura.store.replays import Replay
from aura_services.admin.atomic_files import write_durably
from aura_services.admin.backup import STREAMS, Manifest
from aura_services.admin.installation import ROOT, read_root, secrets_file
from aura_services.admin.provisioning import provision

BY = "restore"


class Restored(NamedTuple):
    position: int
    paused: list[str]
    unknown: list[str]


def adopt_secrets(folder: Path, manifest: Manifest) -> None:
    path = secrets_file(folder, ROOT)
    if not path.exists():
        write_durably(path, manifest.root.model_dump_json(indent=2))
    require_its_own(path, manifest)


def require_its_own(path: Path, manifest: Manifest) -> None:
    if read_root(path).root_public_key != manifest.root.root_public_key:
        raise Conflict(
            f"{path} is another installation's. Restore into a new AURA_HOME or, for your own servers, "
            "write the backup's secrets with `aura init DIR --from FILE`"
        )


async def restore(settings: Settings, manifest: Manifest, files: Mapping[str, IO[bytes]]) -> Restored:
    assert settings.nats_url and settings.postgres_url and settings.secrets
    require_its_own(settings.secrets, manifest)
    root = read_root(settings.secrets)
    broker = await Broker.connect(settings.nats_url, root.nats_user, root.nats_password, settings.tls_ca)
    try:
        await _make_room(broker)
        for stream in sorted(STREAMS, key=lambda each: each != layout.MARKS):
            await copy_in(
                await broker.holding(stream),
                manifest.streams[stream],
                settings.stream_replicas,
                files[stream],
            )
            if stream == layout.MARKS:
                await broker.publish(layout.RESTORING, layout.RESTORING.encode())
    finally:
        await broker.close()
    async with Core.open(settings.nats_url, settings.postgres_url, root, settings.tls_ca) as core:
        async with Replay.open(core.conninfo, core.broker, core.reader) as replay:
            await replay.rebuild()
        restored = await _halt(core, manifest)
        await core.broker.publish(layout.RESTORING, b"")
    await provision(settings, root)
    return restored


async def _make_room(broker: Broker) -> None:
    """Only what an unfinished restore left is ever deleted."""
    existing = await streams_of(broker) | await streams_of(await broker.beside(layout.QUEUE))
    mark = await broker.last(layout.MARKS, layout.RESTORING) if layout.MARKS in existing else None
    if layout.LOG in existing and not (mark and mark.data == layout.RESTORING.encode()):
        raise Conflict("there is a log here already; restore into a new AURA_HOME, or into empty servers")
    for stream in sorted(existing & set(STREAMS), key=lambda each: each == layout.MARKS):
        await (await broker.holding(stream)).jetstream.delete_stream(stream)


async def _halt(core: Core, manifest: Manifest) -> Restored:
    restored, made = Restored(manifest.position, [], []), f"{manifest.made_at:%Y-%m-%d %H:%M} UTC"
    doubt = Outcome("unknown", f"it was unfinished in the backup of {made}, and may have run since")
    for cortex in await cortex_names(core.db):
        if not (await core.reader.trust.stay(cortex)).is_open:
            continue  # nothing acts in a cortex that is being moved
        known = await core.latest(cortex)
        await charter.pause(core, cortex, f"restored from the backup of {made}", BY)
        restored.paused.append(cortex)
        for action in await actions.in_states(known, UNFINISHED):
            await conclude(core, cortex, await actions.action(known, action), doubt, BY)
            restored.unknown.append(action)
    return restored
