"""TLS, rates and tracing, on an installation that has them all."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from aura import Cortex, CortexError
from aura.testing import ScriptedModel
from tests.harness.certificates import certificate
from tests.harness.installation import installed
from tests.harness.peers import serving
from tests.harness.phrases import eventually, refused


class Collector(BaseHTTPRequestHandler):
    spans = []

    def do_POST(self):
        sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        self.spans += [
            span for each in sent.resource_spans for scope in each.scope_spans for span in scope.spans
        ]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def stack(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("guards")
    cert, key = certificate(folder)
    with HTTPServer(("127.0.0.1", 0), Collector) as collector, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        patch.setenv("AURA_TLS_CA", cert)
        with installed(
            folder,
            ["projector", "gateway", "tick-runner", "authorizer", "action-adapters"],
            nodes=1,
            nats_lines=f'tls {{ cert_file: "{cert}", key_file: "{key}" }}',
            AURA_TLS_CA=cert,
            AURA_TLS_CERT=cert,
            AURA_TLS_KEY=key,
            AURA_RATE_LIMIT="0.3",
            AURA_MODEL="scripted",
            AURA_MODEL_URL=model.url,
            OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{collector.server_port}",
            OTEL_BSP_SCHEDULE_DELAY="100",
        ) as own:
            yield own
        collector.shutdown()


def https(stack, token):
    trust = ssl.create_default_context(cafile=stack.settings["AURA_TLS_CA"])
    return httpx.Client(
        base_url=stack.url, verify=trust, headers={"Authorization": f"Bearer {token}"}, trust_env=False
    )


def test_the_gateway_speaks_tls_alone_and_an_unknown_certificate_is_refused(stack, monkeypatch):
    assert stack.cortex().whoami().role == "admin"
    with pytest.raises(CortexError, match="did not answer"):
        Cortex(url=stack.url.replace("https", "http"), token="x").whoami()
    monkeypatch.delenv("AURA_TLS_CA")
    with refused(503, "CERTIFICATE_VERIFY_FAILED"):
        Cortex(url=stack.url, token="x").whoami()


def test_a_token_over_its_rate_is_refused_and_no_other_is(stack):
    cortex = stack.cortex()
    greedy, other = (https(stack, cortex.create_token("reader").token) for _ in range(2))
    replies = [greedy.get("/v1/me") for _ in range(12)]
    assert [each.status_code for each in replies[:3]] == [200] * 3
    assert replies[-1].status_code == 429 and 1 <= int(replies[-1].headers["Retry-After"]) <= 4
    assert other.get("/v1/me").status_code == 200 and all(cortex.whoami() for _ in range(12))


def test_one_trace_runs_from_the_producer_to_the_effect_and_metrics_count_it(stack, model):
    cortex, heard, trace = stack.cortex(), [], "0af7651916cd43dd8448eb211c80319c"
    with serving(lambda _, headers: heard.append(headers["traceparent"]) or (200, {})) as url:
        cortex.declare_operation("pay", adapter="webhook", url=url)
        cortex.set_policy("permit (principal, action, resource);")
        model.when("Zebra", actions=[{"operation": "pay", "arguments": {}}])
        http = https(stack, stack.root.admin_token)
        sent = {"traceparent": f"00-{trace}-b7ad6b7169203331-01"}
        http.post(f"/v1/cortexes/{cortex.name}/signals", json={"text": "Pay Zebra."}, headers=sent)
        (effect,) = eventually(lambda: [each for each in Collector.spans if each.name == "effect"])

    def parent(span):
        return eventually(lambda: [each for each in Collector.spans if each.span_id == span.parent_span_id])[
            0
        ]

    (authorize,) = eventually(lambda: [each for each in Collector.spans if each.name == "authorize"])
    tick = parent(effect)
    assert (tick.name, parent(authorize), parent(tick).name) == ("tick", tick, "signal")
    assert parent(tick).parent_span_id.hex() == "b7ad6b7169203331"
    assert heard == [f"00-{trace}-{effect.span_id.hex()}-01"] and "Zebra" not in str(Collector.spans)
    cortex.audit(after="head")
    metrics = http.get("/metrics").text
    for line in (
        'aura_actions{state="succeeded"} 1.0',
        "aura_ticks_total",
        "aura_tokens_total",
        "aura_backlog",
    ):
        assert line in metrics
