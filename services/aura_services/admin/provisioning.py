"""Founds an installation on its servers: streams, certificates, database role and first token."""

from aura.commands import charter, tokens
from aura.core import Core
from aura.domain.access import TokenRequest, token_digest
from aura.domain.charter import SettingsChange
from aura.domain.events.base import TOKENS, TRUST
from aura.domain.events.installation import KeyCertified
from aura.domain.names import DEFAULT_CORTEX, INSTALLATION
from aura.errors import Unavailable
from aura.log import layout
from aura.log.broker import Broker
from aura.log.envelope import NoCommit
from aura.log.signing import Signer
from aura.log.streams import create_streams
from aura.settings import Settings
from aura.store.schema import prepare_tables
from aura.store.server import create_reader
from aura_services.admin.installation import FIRST_ROLES, POSTGRES_READER, ROOT, RootSecrets
from aura_services.admin.rights import MAY_WRITE


async def provision(settings: Settings, root: RootSecrets) -> None:
    """Safe to run again, and needed after each upgrade: it certifies the events that services may write."""
    assert settings.nats_url and settings.postgres_url
    broker = await Broker.connect(settings.nats_url, root.nats_user, root.nats_password, settings.tls_ca)
    try:
        await create_streams(broker, settings.stream_replicas)
    finally:
        await broker.close()
    async with Core.open(settings.nats_url, settings.postgres_url, root, settings.tls_ca) as core:
        await core.require_fit()
        await _certify(core, root)
        issued = await core.tokens.load(INSTALLATION, TOKENS)
        for role in FIRST_ROLES:
            if token_digest(root.token_of(role)) not in {*issued.live, *issued.revoked}:
                await tokens.issue(core, TokenRequest(role=role, name=role), ROOT, root.token_of(role))
        if (await core.reader.trust.stay(DEFAULT_CORTEX)).is_open:
            await charter.configure(core, DEFAULT_CORTEX, SettingsChange(), ROOT)
        await create_reader(core.db, POSTGRES_READER, root.reader_password)
        await prepare_tables(core.db, core.broker)


async def _certify(core: Core, root: RootSecrets) -> None:
    if first := await core.broker.next(layout.LOG, layout.subject_of(INSTALLATION, TRUST)):
        try:
            await core.reader.open(first)
        except NoCommit:
            raise Unavailable(
                "this log was founded with another root key; restore the secrets that go with it"
            ) from None
    end, missing = await core.broker.end_of(layout.LOG), []
    await core.reader.trust.read(end)
    for name, own in root.services.items():
        wanted = KeyCertified(
            key=Signer(own.signing_key).public, service=name, events=tuple(sorted(set(MAY_WRITE[name])))
        )
        if core.reader.trust.certificate(wanted.key, end + 1) != wanted:
            missing.append(wanted)
    if missing:
        await core.writer.append(INSTALLATION, TRUST, missing)
