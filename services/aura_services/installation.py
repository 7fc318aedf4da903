"""Founds an installation: its secrets, then its streams, certificates, database role and first token."""

import hmac
import json
import os
import secrets
from pathlib import Path

from psycopg import sql

from aura.commands import charter, tokens
from aura.core import Core
from aura.domain.access import TokenRequest, token_digest
from aura.domain.charter import SettingsChange
from aura.domain.errors import Unavailable
from aura.domain.events.base import TOKENS, TRUST
from aura.domain.events.installation import KeyCertified, Role
from aura.domain.names import DEFAULT_CORTEX, INSTALLATION
from aura.log import layout
from aura.log.broker import Broker
from aura.log.envelope import NoCommit
from aura.log.signing import Signer
from aura.log.streams import create_streams
from aura.settings import SERVICES, Secrets
from aura.store.database import SCHEMA, Database
from aura.store.schema import create_tables

ROOT = "root"
FIRST_ROLES: tuple[Role, ...] = ("admin", "operator", "agent")
POSTGRES_OWNER = "aura"
POSTGRES_READER = "aura_reader"

_SIGNAL = ("signal.received", "claim.asserted")
_TICK = (
    "tick.committed",
    "claim.asserted",
    "item.opened",
    "item.closed",
    "action.proposed",
    "contradiction.reported",
)
_HALTS = ("action.denied", "action.stale", "action.expired")

MAY_WRITE = {
    "ingest": (*_SIGNAL, "signal.rejected"),
    "projector": ("chain.sealed",),
    "tick-runner": (*_TICK, "tick.attempted", "tick.failed", "signal.parked", "wake.fired", "reflection.due"),
    "authorizer": (*_HALTS, "action.awaiting_approval", "action.authorized", "limit.reserved"),
    "action-adapters": (
        *_HALTS,
        "action.started",
        "action.succeeded",
        "action.failed",
        "action.unknown",
        "signal.received",
    ),
    "gateway": (
        *_SIGNAL,
        *_TICK,
        *("signal.erased", "signal.retried", "claim.retracted", "contradiction.resolved"),
        *("entities.merged", "entities.unmerged", "action.approved", "action.rejected"),
        *("action.succeeded", "action.failed", "limits.set", "effects.paused", "effects.resumed"),
        *("cortex.configured", "predicate.declared", "operation.declared", "policy.set"),
        *("token.issued", "token.revoked", "item.accepted", "reflection.due"),
        *("file.stored", "file.repeats", "file.read", "table.exported"),
        *("hit.marked", "weights.proposed", "weights.approved", "weights.rolled_back"),
    ),
}


class RootSecrets(Secrets):
    """Needed to provision, and by no running service."""

    services: dict[str, Secrets]
    admin_token: str
    client_password: str
    reader_password: str

    def token_of(self, role: Role) -> str:
        """The installation's first token of a role."""
        if role == "admin":
            return self.admin_token
        return f"aura_{hmac.new(self.admin_token.encode(), role.encode(), 'sha256').hexdigest()[:43]}"


def secrets_file(folder: Path, role: str) -> Path:
    return folder / role / "secrets.json"


def read_root(path: Path) -> RootSecrets:
    root = RootSecrets.read(path)
    assert isinstance(root, RootSecrets)
    return root


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    with os.fdopen(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8"
    ) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _new_root() -> RootSecrets:
    def password() -> str:
        return secrets.token_hex(24)

    seed, owner, reader = secrets.token_hex(32), password(), password()
    public = Signer(seed).public
    services = {
        name: Secrets(
            nats_user=name,
            nats_password=password(),
            postgres_user=POSTGRES_OWNER if name == "projector" else POSTGRES_READER,
            postgres_password=owner if name == "projector" else reader,
            signing_key=secrets.token_hex(32),
            root_public_key=public,
        )
        for name in SERVICES
    }
    return RootSecrets(
        nats_user=ROOT,
        nats_password=password(),
        postgres_user=POSTGRES_OWNER,
        postgres_password=owner,
        signing_key=seed,
        root_public_key=public,
        services=services,
        admin_token=tokens.new_token(),
        client_password=password(),
        reader_password=reader,
    )


def write_secrets(folder: Path) -> RootSecrets:
    """One subfolder for each holder, so that a container mounts only its own. Safe to run again."""
    path = secrets_file(folder, ROOT)
    if not path.exists():
        write_private(path, _new_root().model_dump_json(indent=2))
    root = read_root(path)
    for name, own in root.services.items():
        write_private(secrets_file(folder, name), own.model_dump_json(indent=2))
    write_private(
        folder / "nats" / "users.conf",
        f"authorization: {json.dumps({'users': _nats_users(root)}, indent=2)}\n",
    )
    write_private(folder / "postgres" / "password", root.postgres_password)
    return root


def _nats_users(root: RootSecrets) -> list[dict[str, object]]:
    def user(
        name: str, password: str, publish: object, subscribe: list[str], **more: object
    ) -> dict[str, object]:
        return {
            "user": name,
            "password": password,
            "permissions": {"publish": publish, "subscribe": subscribe, **more},
        }

    outbound = [
        f"$JS.API.{call}.{stream}{rest}"
        for stream in (layout.AUDIT, layout.ACTIONS)
        for call, rest in (
            ("STREAM.MSG.GET", ""),
            ("CONSUMER.CREATE", ""),
            ("CONSUMER.*", ".>"),
            ("CONSUMER.*.*", ".>"),
        )
    ]
    acks = [
        f"$JS.{kind}{domain}.{stream}.>"
        for kind in ("ACK", "FC")
        for domain in ("", ".*.*")
        for stream in (layout.AUDIT, layout.ACTIONS)
    ]
    client_may = [
        "aura.signals.>",
        "$JS.API.INFO",
        "$JS.API.STREAM.NAMES",
        "$JS.API.STREAM.LIST",
        "$JS.API.STREAM.INFO.*",
        *outbound,
        *acks,
    ]
    barred = [f"$JS.API.STREAM.{call}.>" for call in ("CREATE", "UPDATE", "DELETE", "RESTORE")]
    barred += [f"$JS.API.STREAM.PURGE.{stream}" for stream in (layout.LOG, layout.KEYS, layout.SIGNALS)]
    only_for = {
        "projector": ["$JS.API.STREAM.MSG.DELETE.>", "aura.audit.>", "aura.actions.>"],
        "action-adapters": ["aura.workers.>"],
    }
    client_hears = ["aura.audit.>", "aura.actions.>", "aura.workers.>", "_INBOX.>"]
    return [
        {"user": ROOT, "password": root.nats_password},
        user(
            "client",
            root.client_password,
            client_may,
            client_hears,
            allow_responses={"max": 1, "expires": "1h"},
        ),
        *(
            user(
                name,
                own.nats_password,
                {
                    "deny": barred
                    + [each for owner, subjects in only_for.items() if owner != name for each in subjects]
                },
                [f"_AURA.{name}.>", "aura.hint.>"],
            )
            for name, own in root.services.items()
        ),
    ]


async def provision(nats_url: str, postgres_url: str, root: RootSecrets, replicas: int = 1) -> None:
    """Safe to run again, and needed after each upgrade: it certifies the events that services may write."""
    broker = await Broker.connect(nats_url, root.nats_user, root.nats_password)
    try:
        await create_streams(broker, replicas)
    finally:
        await broker.close()
    async with Core.open(nats_url, postgres_url, root) as core:
        await _certify(core, root)
        issued = await core.tokens.load(INSTALLATION, TOKENS)
        for role in FIRST_ROLES:
            if token_digest(root.token_of(role)) not in {*issued.live, *issued.revoked}:
                await tokens.issue(core, TokenRequest(role=role, name=role), ROOT, root.token_of(role))
        await charter.configure(core, DEFAULT_CORTEX, SettingsChange(), ROOT)
        await _create_reader(core.db, root.reader_password)
        await create_tables(core.db, core.broker, SCHEMA, unless_current=True)


async def _certify(core: Core, root: RootSecrets) -> None:
    if first := await core.broker.next(layout.LOG, layout.subject_of(INSTALLATION, TRUST)):
        try:
            await core.reader.open(first)
        except NoCommit:
            raise Unavailable(
                "this log was founded with another root key; restore the secrets that go with it"
            ) from None
    end, missing = await core.broker.end_of(layout.LOG), []
    for name, own in root.services.items():
        wanted = KeyCertified(
            key=Signer(own.signing_key).public, service=name, events=tuple(sorted(set(MAY_WRITE[name])))
        )
        if await core.reader.certificate(wanted.key, end + 1) != wanted:
            missing.append(wanted)
    if missing:
        await core.writer.append(INSTALLATION, TRUST, missing)


async def _create_reader(db: Database, password: str) -> None:
    exists = await db.value("SELECT 1 FROM pg_roles WHERE rolname = %s", [POSTGRES_READER])
    role = (
        f"{'ALTER' if exists else 'CREATE'} ROLE {POSTGRES_READER} LOGIN PASSWORD "
        f"{sql.Literal(password).as_string()}"
    )
    await db.run(
        f"{role}; GRANT pg_read_all_data TO {POSTGRES_READER}; "
        f"ALTER ROLE {POSTGRES_READER} SET search_path = {SCHEMA}, public"
    )
