"""gateway: the HTTP face."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from aura.commands.intake import Intake
from aura.domain.errors import Unavailable
from aura.store.queries.status import status
from aura_services.gateway.console import serve_console
from aura_services.gateway.mcp_endpoint import McpEndpoint
from aura_services.gateway.problems import answer_with_problems
from aura_services.gateway.reading import Readers
from aura_services.gateway.routes import (
    actions,
    administration,
    asking,
    files,
    knowledge,
    mind,
    recall,
    review,
    signals,
    state,
)
from aura_services.runtime import DRAIN_SECONDS, Service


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
    app.state.asker = asking.Asker(service.settings)
    answer_with_problems(app)
    for routes in (recall, signals, files, knowledge, asking, review, mind, state, actions, administration):
        app.include_router(routes.router)

    app.add_route("/mcp", McpEndpoint(app), include_in_schema=False)  # type: ignore[arg-type]
    serve_console(app)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        if not service.healthy:
            raise Unavailable("the gateway has lost NATS")
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Totals for the installation. They name no cortex, so they need no token."""
        now, registry = await status(service.core.db, service.core.broker), CollectorRegistry()
        Gauge("aura_lag", "Positions that the slowest partition is behind", registry=registry).set(now.lag)
        for name, meaning, counts in (
            ("backlog", "Work waiting", now.backlog),
            ("spending", "Spent so far", now.spending),
        ):
            gauge = Gauge(f"aura_{name}", meaning, ["kind"], registry=registry)
            for kind, count in counts.items():
                gauge.labels(kind).set(count)
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return app


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the runtime handles them, as for every service


async def main(service: Service) -> None:
    config = uvicorn.Config(
        application(service),
        host=service.settings.host,
        port=service.settings.port,
        log_level="warning",
        access_log=False,  # URLs hold names, which an erasure could not reach in a log file
        lifespan="off",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=int(DRAIN_SECONDS) - 2,
    )
    server = _Server(config)
    stop = asyncio.create_task(service.stopping.wait())
    stop.add_done_callback(lambda _: setattr(server, "should_exit", True))
    await server.serve()
