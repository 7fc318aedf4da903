import json
from email.message import EmailMessage

import pytest

from aura.log import layout
from tests.harness.phrases import (
    believed,
    eventually,
    everything,
    found,
    pointed,
    reaches,
    read,
    refused,
    state,
)

FIRM = {"name": "ООО «Окапи»", "ids": {"inn": "7712345671"}}


@pytest.fixture(scope="module")
def stack(small_stack):
    return small_stack


def claim(subject, predicate, value):
    return {"subject": subject, "predicate": predicate, "value": value}


async def test_all_that_is_held_about_an_entity_goes_and_other_evidence_lives_on(
    stack, cortex, model, receiver
):
    cortex.declare_predicate("tenant", "one", type="entity")
    cortex.declare_operation("write", adapter="webhook", url=receiver.url)
    cortex.set_policy("permit (principal, action, resource);")
    model.script(
        cortex,
        lambda call: {
            "claims": [pointed("s1", "Okapi LLC", "debt", "500")] if "owes 500" in call.view else []
        },
    )
    cortex.send(id="list", claims=[claim(FIRM, "city", "Okapigrad"), claim("Veresk", "city", "Tver")])
    state(cortex, "crm", FIRM | {"name": "Okapi LLC"}, "phone", "555")
    state(cortex, "crm", "Lease 5", "tenant", FIRM)
    read(cortex, "Okapi LLC owes 500.", id="letter")
    cortex.configure(daily_ticks=0)
    for id, text in {
        "chat": "Звонили из Окапи.",
        "bill": "Счёт на ИНН 7712345671.",
        "zoo": "Okapiweed grows.",
    }.items():
        cortex.send(id=id, text=text, interpret=False)
    wrong = state(cortex, "crm", "Veresk", "floor", "2")
    cortex.retract(wrong, "That is the floor of Okapi.")
    cortex.add_item("goal", "Call Okapi.")
    goal = cortex.add_item("goal", "Call Veresk.").id
    reaches(cortex, cortex.propose("write", {"to": "Okapi"}, "a reminder").id, "succeeded")
    async with stack.core("root") as core:
        await (await core.broker.beside(layout.QUEUE)).publish(
            f"aura.signals.{cortex.name}", json.dumps({"txet": "Окапи"}).encode()
        )
    eventually(lambda: list(cortex.rejections()))
    before = cortex.position

    preview = cortex.preview_erasure(subject="inn:7712345671")
    assert set(preview.counts) == {"signal", "rejection", "claim", "item", "action", "tick", "reason"}
    shown = {each.id for each in preview.items if each.kind != "reason"}
    assert {"letter", "chat", "bill"} <= shown
    assert {"list", "zoo", goal, wrong} & shown == set()
    assert preview.others == ["Lease 5"] and stack.tables_holding("okapigrad")
    assert "aura.rejections" in stack.tables_holding("u043a", cortex)
    assert "chat" not in {
        each.id for each in cortex.preview_erasure(subject="Okapi LLC", keep=["chat"]).items
    }
    with refused(422, "kept for ever"):
        cortex.erase_entity("Okapi LLC", "Okapi asked")
    with refused(403, "may not erase"):
        stack.acting_as(cortex, "agent").erase_entity("Okapi LLC", "asked")
    cortex.send(text="Okapi again.", interpret=False)
    with refused(409, "has changed"):
        cortex.erase_entity("Okapi LLC", "asked", digest=preview.digest)
    assert (
        "--yes"
        in stack.cli("erase", "--entity", "Okapi LLC", "--reason", "r", cortex=cortex, check=False).stderr
    )
    stack.cli("erase", "--entity", "Okapi LLC", "--reason", "Request 12", "--yes", cortex=cortex)

    assert found(cortex, "okapiweed") == ["zoo"]
    cortex.erase("zoo", "so that the word is gone")
    assert believed(cortex, "Veresk", "city") == ("held", ["Tver"])
    assert [each.id for each in cortex.items(state="open")] == [goal]
    assert believed(cortex, "Lease 5", "tenant", known_at=before) == ("unknown", [])
    assert "okapi" not in repr(everything(cortex, known_at=before)).lower()
    for word in ("okapi", "окапи", "7712345671"):
        assert not stack.tables_holding(word)
    for letter in ("u043e", "u043a"):  # as JSON escapes them, which it does in other tests' cortexes too
        assert not stack.tables_holding(letter, cortex)
    async with stack.core("root") as core:
        log = [
            await core.reader.open(each)
            async for each in core.broker.scan(layout.LOG, layout.subject_of(cortex.name))
        ]
        audit = [
            each
            async for each in (await core.broker.beside(layout.OUTSIDE)).scan(
                layout.AUDIT, f"aura.audit.{cortex.name}.>"
            )
        ]
    assert "Tver" in repr(log) and not any(word in repr([log, audit]).lower() for word in ("okapi", "окапи"))
    assert "equal a replay" in stack.cli("verify").stdout
    with refused(404, "holds nothing"):
        cortex.preview_erasure(subject="Okapi")


def test_a_namesake_keeps_its_own_evidence(cortex):
    for inn in ("7700000001", "7700000002"):
        cortex.send(
            id=inn,
            text="Вереск платит.",
            claims=[claim({"name": "Вереск", "ids": {"inn": inn}}, "pays", "yes")],
        )
    with refused(409, "ambiguous"):
        cortex.preview_erasure(subject="Вереск")
    assert cortex.preview_erasure(signal="7700000001").counts == {"signal": 1, "claim": 1}
    cortex.erase_entity("inn:7700000001", "asked")
    assert [each.status for each in cortex.signals()] == ["erased", "stored"]


def test_an_original_goes_if_it_names_the_entity_where_no_signal_does(stack, cortex, tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["In-Reply-To"] = "a@example.com", "Re: debts", "<1@example.com>"
    mail.set_content("Thanks.\n\nOn Monday, B wrote:\n> Паспорт Олега Даля: 112233.", cte="base64")
    (tmp_path / "reply.eml").write_bytes(mail.as_bytes())
    (tmp_path / "other.txt").write_text("Nobody is named here.")
    for name in ("reply.eml", "other.txt"):
        cortex.ingest(tmp_path / name, interpret=False)
    cortex.pause("Спор с Олегом Далем")
    preview = cortex.preview_erasure(subject="Олег Даль")
    assert preview.counts == {"file": 1} and "a pause" in preview.beyond_reach[0]
    with refused(422, "nothing has the id 'tpyo'"):
        cortex.preview_erasure(subject="Олег Даль", keep=["tpyo"])
    erase = ("erase", "--entity", "Олег Даль", "--reason", "Request 13", "--digest")
    assert "has changed" in stack.cli(*erase, "another", cortex=cortex, check=False).stderr
    assert "file 1" in stack.cli(*erase, preview.digest, cortex=cortex).stdout
    assert [each.erased for each in cortex.files(after="head")] == [True, False]
    assert found(cortex, "thanks")
