"""Commands that work on NATS and PostgreSQL directly, with a service's own secrets."""

from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from secrets import token_urlsafe
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import uvloop

from aura.commands.sealing import seal_now
from aura.core import Core
from aura.errors import Invalid, NotFound, Unavailable
from aura.home import Home
from aura.log import verification
from aura.log.seals import KeptSeals
from aura.settings import SERVICES, Secrets, Settings
from aura.store import report_logins
from aura.store.errors import DatabaseDown, DatabaseError
from aura_services.admin import installation, provisioning
from aura_services.embedded.progress import working
from aura_services.runtime import service as runtime
from aura_services.runtime.collector import tune_collector

if TYPE_CHECKING:
    from aura.llm.replay import Difference
    from aura.store.replays import Replay
    from aura_services.admin.moving import Move
    from aura_services.admin.restore import Restored

T = TypeVar("T")


def _settings_for(role: str) -> Settings:
    """From the environment where it names a secrets file; otherwise from the stack running in AURA_HOME."""
    settings = Settings.from_environment()
    if settings.secrets:
        if not (settings.nats_url and settings.postgres_url):
            raise Invalid("with AURA_SECRETS, also set AURA_NATS_URL and AURA_POSTGRES_URL")
        return settings
    home = Home(settings.home)
    try:
        inherited = home.running().services
    except Unavailable as error:
        raise Unavailable(
            f"{error.detail}, or set AURA_SECRETS, AURA_NATS_URL and AURA_POSTGRES_URL"
        ) from None
    own = settings.model_dump(include=settings.model_fields_set - {"nats_url", "postgres_url"})
    if own.get("model") == "local":
        del own["model"]
    secrets = installation.secrets_file(home.secrets, role)
    return Settings(**{**inherited, **own, "secrets": secrets})


def _with_core(work: Callable[[Core], Awaitable[T]], role: str = "projector") -> T:
    settings = _settings_for(role)

    async def run() -> T:
        assert settings.nats_url and settings.postgres_url and settings.secrets
        secrets = Secrets.read(settings.secrets)
        async with Core.open(settings.nats_url, settings.postgres_url, secrets, settings.tls_ca) as core:
            return await work(core)

    return _run(run())


def _run(work: Coroutine[Any, Any, T]) -> T:
    runtime.configure_logging("cli")
    tune_collector()
    try:
        return uvloop.run(work)
    except DatabaseDown as error:
        raise Unavailable(f"PostgreSQL is not answering: {error}") from None
    except DatabaseError as error:
        raise Unavailable(f"PostgreSQL refused a part of the log: {error}") from None


def sql_login(cortex: str) -> str:
    """Its address. Any earlier password stops working."""
    password, server = token_urlsafe(24), urlsplit(_settings_for("projector").postgres_url or "")

    async def create(core: Core) -> str:
        await core.charter(cortex)
        return await report_logins.create(core.db, cortex, password)

    return (
        f"{server.scheme}://{_with_core(create)}:{password}@{server.netloc.rpartition('@')[2]}{server.path}"
    )


def revoke_sql_login(cortex: str) -> None:
    if not _with_core(lambda core: report_logins.revoke(core.db, cortex)):
        raise NotFound(f"cortex {cortex} has no SQL login")


def serve(name: str) -> None:
    if name not in SERVICES:
        raise Invalid(f"there is no service {name!r}; the services are {', '.join(SERVICES)}")
    runtime.configure_logging(name)
    settings = _settings_for(name)
    uvloop.run(
        runtime.serve(name, import_module(f"aura_services.{name.replace('-', '_')}.service").main, settings)
    )


def provision() -> str:
    settings = _settings_for(installation.ROOT)
    assert settings.secrets
    root = installation.read_root(settings.secrets)
    _run(provisioning.provision(settings, root))
    return root.admin_token


@asynccontextmanager
async def _replay(core: Core) -> AsyncIterator["Replay"]:
    from aura.store.replays import Replay  # most services never load the fold

    async with Replay.open(core.conninfo, core.broker, core.reader) as replay:
        with working("Replaying the log"):
            yield replay


def rebuild() -> int:
    async def work(core: Core) -> int:
        async with _replay(core) as again:
            await again.rebuild()
        return again.commits

    return _with_core(work)


def verify(seals: Path | None, replay: bool) -> verification.Report:
    kept = KeptSeals.read(seals) if seals else None

    async def work(core: Core) -> verification.Report:
        report = await verification.verify(core.broker, core.reader, core.root_key, kept)
        if replay and not report.faults:
            async with _replay(core) as again:
                report.faults += await again.differences()
        return report

    return _with_core(work)


def seal() -> KeptSeals:
    return _with_core(seal_now)


def backup(file: Path) -> int:
    from aura_services.admin.backup import back_up

    secrets = _settings_for(installation.ROOT).secrets
    assert secrets
    root = installation.read_root(secrets)
    return _with_core(lambda core: back_up(core, root, file), installation.ROOT).position


def restore(file: Path) -> "Restored":
    from aura_services.admin.backup import opened
    from aura_services.admin.restore import adopt_secrets, restore
    from aura_services.embedded.stack import Stack

    settings = Settings.from_environment()
    with opened(file) as (manifest, files):
        if settings.secrets:
            return _run(restore(_settings_for(installation.ROOT), manifest, files))
        stack = Stack(settings)
        stack.home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        adopt_secrets(stack.home.secrets, manifest)
        with stack.servers() as reach, working("Restoring"):
            return _run(restore(reach, manifest, files))


def _target(to: Path, nats_url: str | None, postgres_url: str | None) -> Settings:
    if to.is_dir():
        home = Home(to)
        urls = home.running().services
        nats_url, postgres_url = nats_url or urls["nats_url"], postgres_url or urls["postgres_url"]
        to = installation.secrets_file(home.secrets, installation.ROOT)
    elif not to.exists():
        raise Invalid(f"--to: there is no {to}; name an AURA_HOME, or a root's secrets file")
    elif not (nats_url and postgres_url):
        raise Invalid("with a secrets file in --to, also give --to-nats and --to-postgres")
    reach = {"secrets": to, "nats_url": nats_url, "postgres_url": postgres_url}
    return Settings.from_environment().model_copy(update=reach)


def _with_move(cortex: str, target: Settings, work: "Callable[[Move], Awaitable[T]]") -> T:
    from aura_services.admin.moving import Move

    source = _settings_for(installation.ROOT)

    async def run() -> T:
        async with Move.between(source, target, cortex) as opened:
            with working(f"Moving {cortex}"):
                return await work(opened)

    return _run(run())


def move(cortex: str, to: Path, nats_url: str | None, postgres_url: str | None) -> int:
    return _with_move(cortex, _target(to, nats_url, postgres_url), lambda each: each.finish())


def cancel_move(cortex: str, to: Path, nats_url: str | None, postgres_url: str | None) -> None:
    _with_move(cortex, _target(to, nats_url, postgres_url), lambda each: each.cancel())


def replay(
    cortex: str, model: str, url: str | None, since: int, last: int, tell: "Callable[[Difference], object]"
) -> "list[Difference]":
    from aura.llm.endpoint import Endpoint
    from aura.llm.replay import replay

    settings, own = _settings_for("projector"), Settings.from_environment()
    if model != "local":
        settings = own.model_copy(
            update={"model": model, "model_url": url or own.model_url or settings.model_url}
        )
    settings.require_endpoint()

    async def run(core: Core) -> "list[Difference]":
        found = []
        async for each in replay(
            core, cortex, Endpoint(settings), settings.model_profile == "small", since, last
        ):
            tell(each)
            found.append(each)
        return found

    return _with_core(run)
