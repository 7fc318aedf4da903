"""One trace from a signal to its effect. Its context travels in the log, from service to service."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_tracers: list["Tracer"] = []


def start(service: str) -> None:
    """With no endpoint named, nothing is loaded, recorded or sent."""
    if any(map(os.environ.get, _ENDPOINTS)):
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        provider = TracerProvider(resource=Resource.create({"service.name": f"aura-{service}"}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        _tracers.append(provider.get_tracer("aura"))


def is_on() -> bool:
    return bool(_tracers)


def span(name: str, causes: Sequence[str | None], **ids: str) -> AbstractContextManager[None]:
    """A child of the first cause, linked to the others. It has ids and no content, not even an error's."""
    return _span(name, causes, ids) if _tracers else nullcontext()


@contextmanager
def _span(name: str, causes: Sequence[str | None], ids: dict[str, str]) -> Iterator[None]:
    from opentelemetry import propagate, trace

    contexts = [propagate.extract({"traceparent": each}) for each in dict.fromkeys(causes) if each]
    with _tracers[0].start_as_current_span(
        name,
        context=next(iter(contexts), None),
        links=[trace.Link(trace.get_current_span(each).get_span_context()) for each in contexts[1:]],
        attributes={f"aura.{key}": value for key, value in ids.items()},
        record_exception=False,
        set_status_on_exception=False,
    ) as current:
        try:
            yield
        except Exception as error:
            current.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise


def current() -> str | None:
    """The running span, as a W3C traceparent."""
    if not _tracers:
        return None
    from opentelemetry import propagate

    carrier: dict[str, str] = {}
    propagate.inject(carrier)
    return carrier.get("traceparent")
