"""Commands that work on NATS and PostgreSQL directly, with a service's own secrets."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import psycopg
import uvloop

from aura.core import Core
from aura.domain.errors import Invalid, Unavailable
from aura.home import Home
from aura.log import verification
from aura.settings import SERVICES, Secrets, Settings
from aura.store.database import Database
from aura_services import installation, runtime
from aura_services.local.progress import working

if TYPE_CHECKING:
    from aura.model.replay import Difference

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


def _with_core(work: Callable[[Core], Awaitable[T]]) -> T:
    settings = _settings_for("projector")

    async def run() -> T:
        assert settings.nats_url and settings.postgres_url and settings.secrets
        async with Core.open(
            settings.nats_url, settings.postgres_url, Secrets.read(settings.secrets)
        ) as core:
            return await work(core)

    runtime.configure_logging("cli")
    try:
        return asyncio.run(run())
    except psycopg.OperationalError as error:
        raise Unavailable(f"PostgreSQL is not answering: {error}") from None
    except psycopg.Error as error:
        raise Unavailable(f"PostgreSQL refused a part of the log: {error}") from None


def serve(name: str) -> None:
    if name not in SERVICES:
        raise Invalid(f"there is no service {name!r}; the services are {', '.join(SERVICES)}")
    runtime.configure_logging(name)
    settings = _settings_for(name)
    uvloop.run(runtime.serve(import_module(f"aura_services.{name.replace('-', '_')}.service").main, settings))


def provision() -> str:
    settings = _settings_for(installation.ROOT)
    assert settings.nats_url and settings.postgres_url and settings.secrets
    runtime.configure_logging("cli")
    root = installation.read_root(settings.secrets)
    asyncio.run(
        installation.provision(settings.nats_url, settings.postgres_url, root, settings.stream_replicas)
    )
    return root.admin_token


def rebuild() -> int:
    from aura.store.projection import NEXT_SCHEMA, Projection  # only the projector needs the fold

    async def replay(core: Core) -> int:
        counts: list[int] = []
        async with Database.session(core.conninfo(NEXT_SCHEMA)) as db:
            with working("Replaying the log"):
                await Projection(db, core.broker, core.reader, core.keys).rebuild(counts.append)
        return sum(counts)

    return _with_core(replay)


def verify() -> verification.Report:
    return _with_core(lambda core: verification.verify(core.broker, core.reader))


def replay(
    cortex: str, model: str, url: str | None, since: int, last: int, tell: "Callable[[Difference], object]"
) -> "list[Difference]":
    from aura.model.endpoint import Endpoint
    from aura.model.replay import replay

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
