"""Health and metrics, for the installation. They name no cortex, so they need no token."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from aura.api import Status
from aura.core import Core
from aura.deadlines import within
from aura.domain.actions.states import STATES
from aura.domain.names import INSTALLATION
from aura.errors import Unavailable
from aura.store.queries.actions import counts_by_state
from aura.store.queries.status import status
from aura_services.gateway.troubles import stalled
from aura_services.runtime.health import HEALTHY, READY

METRICS_SECONDS = 8  # Prometheus gives up after 10

router = APIRouter(tags=["monitoring"])


@router.get(HEALTHY)
async def health(request: Request) -> dict[str, str]:
    """503 with the cause when work waits and does not move, in whichever service."""
    if troubles := await stalled(request.app.state.service):
        raise Unavailable("; ".join(troubles))
    return {"status": "ok"}


@router.get(READY)
async def readiness(request: Request) -> dict[str, str]:
    """For a load balancer: whether this gateway can take a signal."""
    if not request.app.state.service.ready:
        raise Unavailable("the gateway has lost NATS")
    return {"status": "ok"}


class _Figures(Collector):
    def __init__(self, now: Status, actions: dict[str, int]) -> None:
        self._now, self._actions = now, actions

    def collect(self) -> Iterator[Metric]:
        now = self._now
        yield GaugeMetricFamily("aura_lag", "Positions that the slowest partition is behind", now.lag)
        yield GaugeMetricFamily("aura_stopped_partitions", "Partitions that cannot go on", len(now.stopped))
        yield CounterMetricFamily("aura_quarantined", "Messages that are no commit", now.quarantined)
        yield CounterMetricFamily("aura_ticks", "Ticks committed", now.spending["ticks"])
        yield CounterMetricFamily("aura_tokens", "The model's tokens", now.spending["tokens"])
        for name, meaning, label, counts in (
            ("aura_backlog", "Work waiting", "kind", now.backlog),
            ("aura_actions", "Actions by their present state", "state", self._actions),
        ):
            family = GaugeMetricFamily(name, meaning, labels=[label])
            for kind, count in counts.items():
                family.add_metric([kind], count)
            yield family


async def _figures(core: Core) -> _Figures:
    actions = await counts_by_state(core.db)
    return _Figures(await status(core.db, core.broker), dict.fromkeys(STATES, 0) | actions)


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    registry = CollectorRegistry()
    registry.register(await within(METRICS_SECONDS, _figures(request.app.state.core), INSTALLATION))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
