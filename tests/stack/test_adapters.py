"""Each adapter against a real server on loopback."""

import asyncio
import base64
import email
import email.policy
import json
import threading
import tomllib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import nats
import pytest
import uvicorn
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from mcp.server import MCPServer
from standardwebhooks.webhooks import Webhook

from aura_services.embedded.ports import free_port
from tests.harness.installation import aura, installed
from tests.harness.peers import serving
from tests.harness.phrases import eventually, reaches, refused
from tests.harness.servers import PROJECT

ANYTHING = "permit (principal, action, resource);"


def done(cortex, outcome, arguments, **declaration):
    cortex.declare_operation("do", **{"max_tries": 1, **declaration})
    cortex.set_policy(ANYTHING)
    action = cortex.propose("do", arguments, "test").id
    eventually(lambda: cortex.action(action).state in ("succeeded", "failed", "unknown"))
    told = cortex.signal(f"aura:{action}:{cortex.action(action).state}")
    assert cortex.action(action).state == outcome, told.text
    return action, told.text


def keep_secret(stack, cortex, name, value):
    aura("secret", "set", name, "--cortex", cortex.name, env={"AURA_HOME": str(stack.folder)}, input=value)


def test_a_webhook_is_signed_and_its_secrets_reach_no_record(stack, cortex):
    key, token, seen = "whsec_" + base64.b64encode(b"k" * 24).decode(), "wombat/token+=", []
    keep_secret(stack, cortex, "HOOK", key)
    keep_secret(stack, cortex, "TOKEN", token)

    def answer(body, headers):
        seen.append(
            (
                Webhook(key).verify(json.dumps(body, ensure_ascii=False), dict(headers))["id"],
                headers["webhook-id"],
                headers["Authorization"],
            )
        )
        return 200, {"you sent": headers["Authorization"], "in a URL": quote(token, safe="")}

    with serving(answer) as url:
        action, told = done(
            cortex, "succeeded", {"текст": 1}, adapter="webhook", url=url, secret="HOOK", token="TOKEN"
        )
        assert (seen, "Bearer [TOKEN]" in told) == ([(action, action, f"Bearer {token}")], True)
        assert (
            "HOOK is not set"
            in done(stack.cortex(), "failed", {}, adapter="webhook", url=url, secret="HOOK")[1]
        )
    assert not stack.tables_holding("wombat")
    assert not [log for log in stack.folder.glob("*.log") if token in log.read_text()]
    assert f"aura:{action}:succeeded" in [each.id for each in cortex.why(action).nodes]


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ({"adapter": "pigeon"}, "not installed"),
        ({"adapter": "webhook"}, "url"),
        ({"adapter": "webhook", "url": "http://user:pass@127.0.0.1/"}, "password"),
        ({"adapter": "webhook", "url": "http://127.0.0.1/", "secret": "whsec_abc"}, "never its value"),
        ({"adapter": "nats", "subject": "aura.log.1"}, "not a known field"),
        ({"adapter": "fetch", "hosts": []}, "hosts"),
    ],
)
def test_bad_settings_are_refused(cortex, declaration, cause):
    with refused(422, cause):
        cortex.declare_operation("do", **declaration)


def test_a_busy_receiver_is_tried_again_with_the_same_key(cortex, receiver):
    statuses = iter([429, 503, 200])
    receiver.reply = lambda: (next(statuses), {})
    action, _ = done(cortex, "succeeded", {}, adapter="webhook", url=receiver.url, max_tries=3)
    assert [key for key, _ in receiver.requests] == [action] * 3


def test_a_letter_goes_over_smtp(stack, cortex):
    letters = []

    class Mailbox:
        async def handle_RCPT(self, server, session, envelope, address, options):
            envelope.rcpt_tos.append(address)
            return "550 no such user" if address.startswith("nobody") else "250 OK"

        async def handle_DATA(self, server, session, envelope):
            letters.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            if envelope.rcpt_tos[0].startswith("silent"):
                server.transport.close()
            return "250 queued"

    def log_in(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=given.password == b"sesame", handled=False)

    server = Controller(
        Mailbox(),
        "127.0.0.1",
        free_port(),
        authenticator=log_in,
        auth_require_tls=False,
        server_hostname="localhost",
    )
    server.start()
    keep_secret(stack, cortex, "MAIL", "sesame")
    settings = {
        "adapter": "email",
        "host": "127.0.0.1",
        "port": server.port,
        "security": "none",
        "sender": "desk@agency.example",
        "username": "desk",
        "password": "MAIL",
        "max_tries": 2,
    }
    letter = {"to": "anna@client.example", "subject": "Счёт", "body": "Оплатите, пожалуйста."}
    try:
        action, _ = done(cortex, "succeeded", letter, **settings)
        assert "550" in done(cortex, "failed", letter | {"to": "nobody@client.example"}, **settings)[1]
        done(cortex, "failed", letter | {"to": "a@client.example, b@evil.example"}, **settings)
        done(cortex, "failed", letter | {"subject": "x\nBcc: b@evil.example"}, **settings)
        done(cortex, "failed", letter | {"subject": "=?utf-8?q?x=0D=0ABcc:_b?="}, **settings)
        done(cortex, "failed", letter, **settings | {"security": "starttls"})
        done(cortex, "unknown", letter | {"to": "silent@client.example"}, **settings)
    finally:
        server.stop()
    assert [each["To"] for each in letters] == ["anna@client.example", "silent@client.example"]
    assert (letters[0]["Subject"], letters[0].get_content().strip()) == ("Счёт", letter["body"])
    assert action in letters[0]["Message-ID"]


async def test_a_users_own_worker_answers_over_nats(stack, cortex):
    assert "no worker" in (await asyncio.to_thread(done, cortex, "failed", {}, adapter="nats"))[1]
    client = await nats.connect(stack.client_nats_url)

    async def work(message):
        if (answer := json.loads(message.data)["arguments"].get("answer")) is not None:
            await message.respond(json.dumps(answer).encode())

    await client.subscribe(f"aura.workers.{cortex.name}.do", queue="workers", cb=work)
    await client.flush()
    for outcome, answer in (("succeeded", {"ok": True}), ("failed", {"ok": False}), ("unknown", "hm")):
        await asyncio.to_thread(done, cortex, outcome, {"answer": answer}, adapter="nats")
    await asyncio.to_thread(done, cortex, "unknown", {}, adapter="nats", timeout_seconds=0.3)
    await client.close()


def test_a_tool_on_an_mcp_server(cortex):
    tools, port = MCPServer("books"), free_port()

    @tools.tool()
    def divide(a: int, b: int) -> str:
        return f"it is {a // b}"

    settings = {"adapter": "mcp", "url": f"http://127.0.0.1:{port}/mcp", "tool": "divide"}
    done(cortex, "failed", {"a": 6, "b": 3}, **settings)
    server = uvicorn.Server(
        uvicorn.Config(tools.streamable_http_app(), "127.0.0.1", port, log_level="critical")
    )
    threading.Thread(target=server.run, daemon=True).start()
    eventually(lambda: server.started)
    try:
        assert "it is 2" in done(cortex, "succeeded", {"a": 6, "b": 3}, **settings)[1]
        done(cortex, "unknown", {"a": 6, "b": 0}, **settings)
    finally:
        server.should_exit = True


@contextmanager
def site(pages):
    visits = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            visits.append(self.path)
            status, headers, body = pages[self.path]()
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", visits
        server.shutdown()


def test_a_fetched_page_returns_as_a_signal_and_the_guard_holds_through_redirects(cortex):
    html = {
        "Content-Type": "text/html; charset=windows-1251",
        "Last-Modified": "Fri, 20 Mar 2026 09:00:00 GMT",
    }
    released = threading.Event()
    with site({"/": lambda: (200, {}, b"other")}) as (other, trespass):
        pages = {
            "/page": lambda: (200, html, "<script>x()</script><p>Ставка 16&nbsp;%</p>".encode("cp1251")),
            "/moved": lambda: (302, {"Location": "/page"}, b""),
            "/away": lambda: (302, {"Location": f"http://{other}/"}, b""),
            "/loop": lambda: (302, {"Location": "/loop"}, b""),
            "/big": lambda: (200, {}, b"x" * 5000),
            "/image": lambda: (200, {"Content-Type": "image/png"}, b"x"),
            "/slow": lambda: (released.wait(30) and 200, {}, b""),
        }
        with site(pages) as (host, visits):
            guard = {"adapter": "fetch", "hosts": [host], "max_bytes": 1000}
            assert "not public" in done(cortex, "failed", {"url": f"http://{host}/page"}, **guard)[1]
            assert not visits
            guard["private_networks"] = ["127.0.0.0/8"]
            action, _ = done(cortex, "succeeded", {"url": f"http://{host}/moved"}, **guard)
            for path, cause in (
                ("away", "not among"),
                ("loop", "redirects"),
                ("big", "over 1,000"),
                ("image", "image/png"),
            ):
                assert cause in done(cortex, "failed", {"url": f"http://{host}/{path}"}, **guard)[1]
            assert (
                "no answer"
                in done(cortex, "failed", {"url": f"http://{host}/slow"}, **guard, timeout_seconds=0.3)[1]
            )
            released.set()
    page = cortex.signal(f"aura:{action}:page")
    assert (page.text, page.origin, page.metadata["url"]) == (
        "Ставка 16\xa0%",
        "web:127.0.0.1",
        f"http://{host}/page",
    )
    assert (str(page.occurred_at.date()), trespass) == ("2026-03-20", [])


def test_the_example_adapter_plugs_in_by_its_entry_point(tmp_path):
    example = PROJECT / "examples" / "ledger_adapter"
    offered = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"][
        "aura.adapters"
    ]
    record = tmp_path / "site" / "ledger_adapter-1.0.dist-info"  # what pip would write
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: ledger-adapter\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[aura.adapters]\nledger = {offered['ledger']}\n")
    services = ["projector", "gateway", "authorizer", "action-adapters"]
    with installed(tmp_path, services, PYTHONPATH=f"{record.parent}:{example}") as own:
        cortex = own.cortex()
        action, _ = done(cortex, "succeeded", {"sum": 5}, adapter="ledger", folder=str(tmp_path))
        reaches(cortex, action, "succeeded")
    assert (tmp_path / f"{action}.json").read_text() == '{"sum": 5}'
