"""gateway: the HTTP face."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from aura.commands.intake import Intake
from aura_services.gateway.background import run_loops
from aura_services.gateway.console import serve_console
from aura_services.gateway.fast_paths import FastPaths
from aura_services.gateway.mcp_endpoint import McpEndpoint
from aura_services.gateway.problems import answer_with_problems
from aura_services.gateway.rates import Rates
from aura_services.gateway.reader_processes import Readers
from aura_services.gateway.routes import (
    actions,
    administration,
    asking,
    documents,
    erasure,
    exports,
    files,
    knowledge,
    mailboxes,
    mind,
    monitoring,
    notices,
    obligations,
    recall,
    register,
    review,
    signals,
    state,
)
from aura_services.runtime.service import DRAIN_SECONDS, Service

_ROUTES = (
    signals,
    recall,
    files,
    knowledge,
    register,
    obligations,
    exports,
    asking,
    review,
    documents,
    erasure,
    mind,
    state,
    actions,
    administration,
    monitoring,
    mailboxes,
    notices,
)


def application(service: Service) -> FastAPI:
    # The interactive docs are off because they load scripts from another host.
    app = FastAPI(
        title="AURA Cortex",
        version=version("aura-cortex"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.core, app.state.intake = service.core, Intake(service.core)
    app.state.settings, app.state.readers = service.settings, Readers()
    app.state.service, app.state.rates = service, Rates(service.settings.rate_limit)
    app.state.asker = asking.Asker(service.settings)
    answer_with_problems(app)
    for routes in _ROUTES:
        app.include_router(routes.router)

    app.add_route("/mcp", McpEndpoint(app), include_in_schema=False)  # type: ignore[arg-type]
    serve_console(app)

    return app


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the runtime handles them, as for every service


async def main(service: Service) -> None:
    app = application(service)
    config = uvicorn.Config(
        FastPaths(app),
        host=service.settings.host,
        port=service.settings.port,
        log_level="warning",
        access_log=False,  # URLs hold names, which an erasure could not reach in a log file
        lifespan="off",
        ssl_certfile=service.settings.tls_cert,
        ssl_keyfile=service.settings.tls_key,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=int(DRAIN_SECONDS) - 2,
    )
    server = _Server(config)
    service.listening = lambda: server.started
    stop = asyncio.create_task(service.stopping.wait())
    stop.add_done_callback(lambda _: setattr(server, "should_exit", True))
    loops = asyncio.create_task(run_loops(service, app))
    await server.serve()
    await loops
