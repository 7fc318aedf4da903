"""Outgoing letters with copies, files and a thread, against a real SMTP server."""

import email
import email.policy

import pytest
from aiosmtpd.controller import Controller

from aura_services.embedded.ports import free_port
from tests.harness.phrases import reaches, refused

LETTER = {"to": "anna@client.example", "subject": "Re: Lease 17", "body": "It is attached."}
LONG_ID = f"<{'A1b2' * 25}@outlook.client.example>"
POLICY = """permit (principal, action, resource);
forbid (principal, action, resource) when { !context.approved && context.args has attachments };"""


class Server:
    def __init__(self):
        self.envelopes = []

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return "550 no such user" if address.startswith("nobody") else "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return "250 queued"


@pytest.fixture
def sent(cortex):
    server = Controller(Server(), "127.0.0.1", free_port(), server_hostname="localhost")
    server.start()
    reach = {"host": "127.0.0.1", "port": server.port, "security": "none"}
    cortex.declare_operation("mail", adapter="email", sender="desk@agency.example", max_tries=1, **reach)
    cortex.set_policy(POLICY)
    yield server.handler.envelopes
    server.stop()


def stored(cortex, path, text):
    path.write_text(text)
    cortex.ingest(path, interpret=False)
    return next(each.id for each in cortex.files() if each.name == path.name)


def test_a_reply_goes_with_its_copies_files_and_thread(stack, cortex, sent, tmp_path):
    headers = f"From: anna@client.example\nMessage-ID: {LONG_ID}\nReferences: <first@client.example>\n"
    stored(cortex, tmp_path / "asked.eml", f"{headers}Subject: Lease 17\n\nPlease send the addendum.")
    (asked,) = cortex.signals()
    file = stored(cortex, addendum := tmp_path / "Допсоглашение 1.txt", "Аренда: 2 100 EUR.\n")
    more = {"cc": ["legal@client.example"], "attachments": [file], "in_reply_to": asked.id}
    action = reaches(cortex, cortex.propose("mail", LETTER | more, "asked for").id, "awaiting_approval")
    stack.acting_as(cortex, "operator").approve(action.id, action.digest)
    reaches(cortex, action.id, "succeeded")

    (envelope,) = sent
    letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.rcpt_tos, letter["Cc"]) == ([LETTER["to"], *more["cc"]], "legal@client.example")
    assert f"In-Reply-To: {LONG_ID}\r\n".encode() in envelope.content
    assert letter["References"].split() == ["<first@client.example>", LONG_ID]
    (attached,) = letter.iter_attachments()
    assert attached.get_filename() == addendum.name
    assert attached.get_payload(decode=True) == addendum.read_bytes()


def test_nothing_goes_out_unless_all_of_it_can(stack, cortex, sent, tmp_path):
    file = stored(cortex, tmp_path / "terms.txt", "The deposit is 4,200 EUR.")
    (terms,) = cortex.signals()
    for more, cause in (
        ({"attachments": ["terms.txt"]}, "attachments: there is no file"),
        ({"in_reply_to": terms.id}, "in_reply_to: that signal is not a letter"),
        ({"in_reply_to": "<a@b>\r\nBcc: c@other.example"}, "in_reply_to: there is no signal"),
        ({"cc": "legal@client.example"}, "cc: .* not of type 'array'"),
    ):
        with refused(422, cause):
            cortex.propose("mail", LETTER | more, "test")
    for copy in ("nobody@client.example", "a@client.example, b@other.example"):
        reaches(cortex, cortex.propose("mail", LETTER | {"cc": [copy]}, "test").id, "failed")

    action = cortex.propose("mail", LETTER | {"attachments": [file]}, "test").id
    digest = reaches(cortex, action, "awaiting_approval").digest
    cortex.pause("so that the erasure comes first")
    stack.acting_as(cortex, "operator").approve(action, digest)
    cortex.erase(terms.id, "asked to")
    cortex.resume()
    assert "was destroyed" in reaches(cortex, action, "stale").steps[-1].reason
    assert sent == []
