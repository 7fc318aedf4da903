"""Notices, through Apprise to servers on loopback."""

import email
import email.policy
import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from aiosmtpd.controller import Controller

from aura.store.queries.news import news_since
from aura_services.embedded.ports import free_port
from tests.harness.installation import aura
from tests.harness.peers import serving
from tests.harness.phrases import eventually, reaches, refused

ASKS = "permit (principal, action, resource) when { context.approved };"


@pytest.fixture
def stack(small_stack):
    return small_stack


class Chat:
    def __init__(self):
        self.takes, self.messages = "", []

    def answer(self, body, _headers):
        if self.takes not in body["message"]:
            return 500, {}
        self.messages.append(body["message"])
        return 200, {}

    def told(self, words):
        return eventually(lambda: next((each for each in self.messages if words in each), None))


@contextmanager
def listening():
    made = Chat()
    with serving(made.answer) as url:
        made.url = url.replace("http", "json")
        yield made


@pytest.fixture
def chat(cortex):
    with listening() as made:
        yield made
        for each in cortex.channels():
            cortex.remove_channel(each.id)


def dispute(cortex, *subjects):
    cortex.declare_predicate("rent", "one")
    claims = {"contract": "100", "crm": "120"}
    for origin, value in claims.items():
        listed = [{"subject": each, "predicate": "rent", "value": value} for each in subjects]
        cortex.send(origin=origin, claims=listed)


def test_a_burst_is_one_notice_that_outlasts_a_failure_and_is_never_repeated(stack, cortex, chat):
    dispute(cortex, "Before the channel")
    chat.takes = "3 new"
    added = stack.cli("notify", "add", chat.url, "--gather-seconds", 1, "--json", cortex=cortex)
    channel = json.loads(added.stdout)["id"]
    dispute(cortex, "Lease 1", "Lease 2")
    assert "500" in eventually(lambda: cortex.channels()[0].failing)
    assert any(channel in each for each in cortex.status().troubles)
    with refused(409, "did not go out.*500"):
        cortex.test_channel(channel)
    dispute(cortex, "Lease 3")
    eventually(lambda: cortex.channels()[0].sent)
    assert chat.messages == [f"3 new contradictions\n\n{stack.url}/#/inbox?cortex={cortex.name}"]

    chat.takes = ""
    stack.cli("rebuild")
    stack.kill("gateway")
    stack.start("gateway")
    dispute(cortex, "Lease 5")
    eventually(lambda: cortex.channels()[0].sent == 2)
    assert [each.partition("\n")[0] for each in chat.messages[1:]] == ["1 new contradiction"]
    stack.cli("notify", "remove", channel, cortex=cortex)
    assert cortex.channels() == []


def test_each_kind_of_news_is_told_with_content_where_it_is_allowed(stack, cortex, chat, receiver):
    cortex.add_channel(chat.url, content=True, gather_seconds=1)
    receiver.reply = lambda: (None, None)
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url, max_tries=1)
    cortex.declare_operation("hurry", adapter="webhook", url=receiver.url, approval_seconds=1)
    cortex.set_policy(ASKS)
    cortex.configure(daily_ticks=0)
    cortex.add_mailbox("office", host="127.0.0.1", port=free_port(), username="desk", password="NOT_SET")
    dispute(cortex, "Lease 9")
    soon = datetime.now(UTC) + timedelta(seconds=1)
    cortex.add_item("obligation", "Pay the deposit", debtor="Veresk", creditor="Agency", due=soon)
    cortex.propose("hurry", {}, "nobody looks")
    action = reaches(cortex, cortex.propose("pay", {}, "the rent is due").id, "awaiting_approval")
    chat.told("1 action waits for approval\n- pay: the rent is due")
    stack.acting_as(cortex, "operator").approve(action.id, action.digest)
    for words in (
        "1 action has an unknown outcome\n- pay",
        "1 action has expired\n- hurry: nobody looks",
        "1 new contradiction\n- Lease 9, rent: 100 (contract) / 120 (crm)",
        "1 obligation is overdue\n- Pay the deposit",
        "The model is paused\n- its budget",
        "1 mailbox is paused\n- office: the secret NOT_SET is not set",
    ):
        chat.told(words)
        assert "".join(chat.messages).count(words) == 1
    cortex.remove_mailbox("office")


async def test_an_approval_is_named_once_in_its_last_hour(stack, cortex, receiver):
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url, approval_seconds=86_400)
    cortex.set_policy(ASKS)
    reaches(cortex, cortex.propose("pay", {}, "the rent is due").id, "awaiting_approval")
    async with stack.core("gateway") as core:
        known = await core.latest(cortex.name)

        async def news(warned_hours, now_hours):
            warned, now = (known.valid_at + timedelta(hours=each) for each in (warned_hours, now_hours))
            return await news_since(known.as_of(known.position, now), known.position, warned, True)

        assert await news(0, 22) == {}
        assert await news(22, 23.1) == {"expiring": (1, ["pay: the rent is due"])}
        assert await news(23.1, 23.5) == {}


def test_a_notice_goes_by_mail_and_only_an_admin_sees_its_channel(stack, cortex):
    letters = []

    class Server:
        async def handle_DATA(self, server, session, envelope):
            letters.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 queued"

    server = Controller(Server(), "127.0.0.1", free_port(), server_hostname="localhost")
    server.start()
    home = {"AURA_HOME": str(stack.folder)}
    aura("secret", "set", "TEAM", "--cortex", cortex.name, env=home, input="wombat@agency.example")
    url = f"mailto://127.0.0.1:{server.port}?from=aura@agency.example&to=${{TEAM}}"
    try:
        channel = cortex.add_channel(url).id
        stack.cli("notify", "test", channel, cortex=cortex)
    finally:
        server.stop()
    assert [(each["To"], each["Subject"]) for each in letters] == [
        ("wombat@agency.example", f"AURA {cortex.name}: a test")
    ]
    assert cortex.add_channel(url, content=True).id == channel
    listed = stack.cli("notify", "list", cortex=cortex).stdout
    assert ("with content" in listed, "wombat" in listed, listed.count("chn_")) == (True, False, 1)
    assert not stack.tables_holding("mailto")
    with refused(403, "admin"):
        stack.acting_as(cortex, "operator").channels()
    cortex.remove_channel(channel)
    with refused(404, "no channel"):
        cortex.remove_channel(channel)
