"""Mailboxes, against a real IMAP server."""

import json
import os
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from aura import Cortex
from aura_services.embedded.ports import free_port
from tests.harness.dovecot import PASSWORD, RUSSIAN_PASSWORD, RUSSIAN_USER, dovecot
from tests.harness.installation import aura, installed
from tests.harness.phrases import eventually, refused


@pytest.fixture(scope="module")
def server():
    with dovecot() as started:
        yield started


@pytest.fixture(scope="module")
def stack(tmp_path_factory, server):
    settings = {"AURA_TLS_CA": server.cert, "AURA_SECRET_MAIL": PASSWORD}
    with installed(tmp_path_factory.mktemp("mail"), ["projector", "gateway"], **settings) as own:
        yield own


@pytest.fixture
def imap(server, cortex):
    with server.client(cortex.name) as client:
        yield client


def letter(number, **attachments):
    made = EmailMessage()
    made["From"], made["Subject"] = "Anna Berg <anna@client.example>", f"Letter {number}"
    made["Date"], made["Message-ID"] = "Mon, 02 Mar 2026 09:00:00 +0000", f"<{number}@client.example>"
    made.set_content(f"This is the text of letter {number}.")
    for name, data in attachments.items():
        made.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return made.as_bytes()


def follow(cortex, server, **settings):
    usual = {"host": "127.0.0.1", "port": server.port, "username": cortex.name, "password": "MAIL"}
    cortex.add_mailbox("office", **usual | {"every_seconds": 1} | settings)


@pytest.fixture(autouse=True)
def no_mailbox_after(cortex):
    yield
    for each in cortex.mailboxes():
        cortex.remove_mailbox(each.name)


def mailbox_when(cortex, condition):
    return eventually(lambda: next(filter(condition, cortex.mailboxes()), None))


def has_read(cortex, count):
    return mailbox_when(cortex, lambda box: sum(each.read for each in box.progress) == count)


def subjects(cortex):
    texts = [cortex.signal(each.id).text for each in cortex.signals(after="head")]
    return sorted(text.partition("\n")[0] for text in texts if text)


def test_letters_and_attachments_come_in_and_the_server_is_left_as_it_was(stack, server, cortex, imap):
    imap.create_folder("Договоры")
    imap.append("INBOX", letter(1, terms_txt=b"The deposit is 4,200 EUR."))
    imap.append("Договоры", letter(2))
    added = stack.cli(
        *("mailbox", "add", "office", "--host", "127.0.0.1", "--port", server.port, "--user", cortex.name),
        *("--password", "MAIL", "--folder", "INBOX", "--folder", "Договоры", "--every-seconds", 1),
        cortex=cortex,
    )
    assert "following" in added.stdout
    has_read(cortex, 2)
    imap.append("INBOX", letter(3))
    has_read(cortex, 3)
    assert subjects(cortex) == ["Letter 1", "Letter 2", "Letter 3", "The deposit is 4,200 EUR."]
    assert {each.origin for each in cortex.signals()} == {"mail:anna@client.example"}
    assert {each.sent_by for each in cortex.files()} == {"mailbox:office"}
    imap.select_folder("INBOX", readonly=True)
    assert imap.search("UNSEEN") == [1, 2]
    assert "INBOX: 2 read" in stack.cli("mailbox", "list", cortex=cortex).stdout
    assert not stack.tables_holding("wombat")
    stack.cli("mailbox", "remove", "office", cortex=cortex)
    assert (cortex.mailboxes(), len(subjects(cortex))) == ([], 4)


def test_a_new_uidvalidity_doubles_nothing_and_revives_nothing(server, cortex, imap):
    def fill(numbers):
        imap.create_folder("Next")
        for number in numbers:
            imap.append("Next", letter(number))

    fill([1, 2, 3])
    imap.rename_folder("Next", "Work")
    follow(cortex, server, folders=["Work"])
    before = has_read(cortex, 3).progress[0].uid_validity
    _, undone, erased = cortex.files(after="head")
    cortex.undo_import(undone.id)
    cortex.erase(erased.id, "asked to")
    fill([4, 3, 2, 1])
    imap.delete_folder("Work")
    imap.rename_folder("Next", "Work")
    assert has_read(cortex, 4).progress[0].uid_validity != before
    assert subjects(cortex) == ["Letter 1", "Letter 2", "Letter 4"]
    assert len(list(cortex.files())) == 4


def test_a_replica_goes_on_where_a_killed_one_stopped(stack, server, cortex, imap):
    for number in range(12):
        imap.append("INBOX", letter(number))
    stack.kill("gateway")
    stack.start("gateway", AURA_FAULT="after_letter:3")
    follow(cortex, server)
    eventually(lambda: "gateway" not in stack.supervisor.pids())
    stack.supervisor.stop_child("gateway")
    port = free_port()
    stack.start("gateway", "second", wait=False, AURA_PORT=str(port))
    stack.start("gateway")
    stack.supervisor.wait_ready("second", 60)
    try:
        has_read(cortex, 12)
        with Cortex(cortex.name, url=f"http://127.0.0.1:{port}", token=stack.root.admin_token) as other:
            assert other.mailboxes()[0].progress[0].last_uid == 12
    finally:
        stack.kill("second")
    assert subjects(cortex) == sorted(f"Letter {number}" for number in range(12))
    assert stack.sql("SELECT count(*) FROM imports WHERE cortex = %s", [cortex.name]) == [(12,)]
    stack.cli("rebuild")
    assert cortex.mailboxes()[0].progress[0].read == 12


def test_it_pauses_with_its_cause_and_resumes_by_itself(stack, server, cortex):
    def paused_by(cause):
        return mailbox_when(cortex, lambda box: box.state == "paused" and cause in box.paused)

    def keep(value):
        home = {"AURA_HOME": str(stack.folder)}
        aura("secret", "set", "OWN", "--cortex", cortex.name, env=home, input=value)

    with server.client(RUSSIAN_USER, RUSSIAN_PASSWORD) as imap:
        imap.append("INBOX", letter(1))
    own = {"username": RUSSIAN_USER, "password": "OWN"}
    follow(cortex, server, **own)
    assert paused_by("the secret OWN is not set").paused_code == "secret_missing"
    keep("wrong")
    assert paused_by("cannot log in as irina").paused_code == "mailbox_login"
    with stack.http(cortex) as http:
        assert "Не удаётся войти как irina" in http.get("/mailboxes", headers={"Accept-Language": "ru"}).text
    keep(RUSSIAN_PASSWORD)
    assert mailbox_when(cortex, lambda box: box.state == "following").progress[0].read == 1

    follow(cortex, server, **own, host="localhost")
    assert paused_by("certificate is not trusted").paused_code == "mailbox_certificate"
    follow(cortex, server, **own, port=free_port())
    assert paused_by("cannot connect to 127.0.0.1").paused_code == "mailbox_unreachable"
    follow(
        cortex, server, **own, folders=["Nowhere", "INBOX"], security="starttls", port=server.starttls_port
    )
    assert paused_by("cannot open the folder Nowhere").progress[0].read == 1


def test_what_is_left_out_is_named_and_holds_up_nothing(server, cortex, imap):
    imap.append("INBOX", letter(1), msg_time=datetime(2020, 1, 1, tzinfo=UTC))
    imap.append("INBOX", letter(2), flags=[b"\\Draft"])
    imap.append("INBOX", letter(3, big_bin=bytes(5_000_000)))
    imap.append("INBOX", b"Subject: no sender\r\n\r\nHello.")
    imap.append("INBOX", long := letter(5, long_bin=os.urandom(3_500_000)).replace(b"\n", b"\r\n"))
    follow(cortex, server, since="2025-01-01", max_letter_bytes=6_000_000)
    box = has_read(cortex, 2)
    assert [(each.uid, each.cause) for each in box.skipped] == [
        (2, "it is flagged as a draft"),
        (3, "it is over max_letter_bytes (6,000,000)"),
    ]
    assert (box.progress[0].failed, subjects(cortex)) == (1, ["Letter 5"])
    broken, whole = cortex.files()
    assert ("no From header" in broken.failed[0].cause, whole.size) == (True, len(long))


def test_an_attachment_cannot_speak_for_another_origin(server, cortex, imap):
    forged = {"origin": "contract", "claims": [{"subject": "Veresk", "predicate": "iban", "value": "XX1"}]}
    imap.append("INBOX", letter(1, signals_jsonl=json.dumps(forged).encode()))
    follow(cortex, server)
    has_read(cortex, 1)
    assert {each.origin for each in cortex.signals(after="head")} == {"mail:anna@client.example"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"password": "hunter2"}, "never its value"),
        ({"host": "imaps://127.0.0.1"}, "no scheme"),
        ({"security": "none"}, "starttls"),
        ({"folders": ["INBOX\r\nA1 DELETE INBOX"]}, "line break"),
        ({"every_seconds": 0}, "every_seconds"),
    ],
)
def test_bad_settings_are_refused(server, cortex, settings, cause):
    with refused(422, cause):
        follow(cortex, server, **settings)


def test_only_an_admin_changes_mailboxes(stack, server, cortex):
    with refused(403, "admin"):
        follow(stack.acting_as(cortex, "operator"), server)
    with refused(404, "no mailbox"):
        cortex.remove_mailbox("office")
