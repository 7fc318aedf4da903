"""Every claim from a tick passes one gate, whoever proposes it."""

import pytest

from tests.harness.phrases import believed, pointed, reaches, read, refused, state

CONTRACT = "Under Lease 17 the payee is Harbour Estates Ltd. Orion Ltd cleans the stairs."


@pytest.fixture
def cortex(stack):
    with stack.cortex(daily_ticks=0) as made:
        made.declare_predicate("payee", "one", protected=True)
        claim = {"subject": "Lease 17", "predicate": "payee", "value": "Harbour Estates Ltd"}
        made.send(id="contract", origin="contract", text=CONTRACT, claims=[claim], occurred_at="2026-01-01")
        yield made


def tick(agent, *proposals):
    return agent.commit_tick(agent.view(after="head").view, proposals)


def payee(value, quote, signal="contract", **rest):
    said = {"subject": "Lease 17", "predicate": "payee", "value": value}
    return {"kind": "claim", "signal": signal, "quote": quote, **said, **rest}


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (payee("Mallory", "the"), "mallory"),
        (payee({"name": "Mallory"}, "the"), "not named in the quote"),
        (payee({"name": "Orion Ltd", "ids": {"inn": "0123456789"}}, "Orion Ltd"), "inn"),
        (payee("Orion Ltd", "Orion Ltd", subject="Lease 18"), "not named in the signal"),
        (payee("Orion Ltd", "Orion Ltd", valid_from="2027-01-01"), "not a date in the signal"),
        (payee("Orion Ltd", "Orion Ltd", also=["never said"]), "also[0]"),
    ],
)
def test_an_agent_cannot_make_a_quote_say_what_it_does_not(cortex, proposal, reason):
    result = tick(cortex, proposal)
    assert reason in result.rejected[0].reason
    assert believed(cortex, "Lease 17", "payee") == ("held", ["Harbour Estates Ltd"])
    assert [each.signal for each in cortex.refusals()] == ["contract"]


def test_a_reading_only_disputes_a_protected_value_until_a_person_confirms_it(stack, cortex):
    cortex.send(id="later", origin="contract", text="Lease 17: pay Orion Ltd.", occurred_at="2026-02-01")
    held = cortex.belief("Lease 17", "payee").values[0].claims[0].id
    (reading,) = tick(cortex, payee("Orion Ltd", "pay Orion Ltd", "later", supersedes=[held])).accepted
    assert believed(cortex, "Lease 17", "payee") == ("disputed", ["Harbour Estates Ltd", "Orion Ltd"])
    assert len(list(cortex.contradictions(state="open"))) == 1
    with refused(403, "may not decide"):
        stack.acting_as(cortex, "agent").confirm(reading)
    stack.http(cortex).post(f"/claims/{reading}/confirm").raise_for_status()
    assert believed(cortex, "Lease 17", "payee", after="head") == ("held", ["Orion Ltd"])
    assert list(cortex.contradictions(state="open")) == []


def test_a_token_limited_to_some_origins_reads_only_for_those(stack, cortex):
    bot = stack.acting_as(cortex, "agent", origins=["bot:*"])
    cortex.send(id="theirs", origin="contract", text="Lease 17 has a new roof.")
    bot.send(id="own", origin="bot:1", text="Lease 17: pay Orion Ltd.")
    with refused(403, "view"):
        bot.commit_tick(cortex.view(after="head").view, [])
    result = tick(bot, payee("Orion Ltd", "Orion Ltd"), payee("Orion Ltd", "Orion Ltd", "own"))
    assert (len(result.accepted), [each.index for each in result.rejected]) == (1, [0])
    assert "bot:*" in result.rejected[0].reason
    assert [each.id for each in cortex.signals(status="waiting", after="head")] == ["theirs"]


def test_an_agent_can_say_what_a_document_is_and_derive_a_value(cortex):
    cortex.load_predicates("contracts")
    text = 'LEASE No. 7\nMade on 1 May 2026 with Ann Lee ("Tenant").\n'
    text += "1. It runs for six months.\n2. It starts on 1 June 2026."
    cortex.send(id="lease", text=text)
    about = {"kind": "claim", "signal": "lease", "subject": "this document"}
    derived = {"operation": "last_day", "operands": ["1 June 2026", "six months"]}
    end = about | {"predicate": "end_date", "quote": "six months", "derived": derived}
    result = tick(
        cortex,
        {
            "kind": "document",
            "signal": "lease",
            "title": "LEASE",
            "number": "7",
            "date": "2026-05-01",
            "parties": ["Ann Lee"],
        },
        about | {"predicate": "tenant", "value": "the Tenant", "quote": "Tenant"},
        end,
        end | {"also": ["1 June 2026"], "value": "2026-12-01"},
        end | {"also": ["1 June 2026"]},
    )
    assert [each.index for each in result.rejected] == [2, 3]
    assert believed(cortex, "Lease 7", "end_date") == ("held", ["2026-11-30"])
    assert believed(cortex, "Lease 7", "tenant") == ("held", ["Ann Lee"])
    assert (cortex.signal("lease").document.date, next(cortex.refusals()).signal) == (
        "2026-05-01",
        "lease",
    )


def test_a_policy_can_ask_for_confirmed_premises(cortex, receiver):
    cortex.declare_operation("pay", adapter="webhook", url=receiver.url)
    cortex.set_policy(
        "permit (principal, action, resource) when { context.premises_confirmed || context.approved };"
    )
    (reading,) = tick(cortex, payee("Orion Ltd", "Orion Ltd cleans", predicate="cleaner")).accepted
    reaches(cortex, cortex.propose("pay", {"n": 0}, "Due.").id, "awaiting_approval")
    reaches(
        cortex,
        cortex.propose("pay", {"n": 1}, "Due.", premises=[state(cortex, "crm", "A", "p", "v")]).id,
        "succeeded",
    )
    waiting = reaches(
        cortex, cortex.propose("pay", {"n": 2}, "Due.", premises=[reading]).id, "awaiting_approval"
    )
    cortex.confirm(reading)
    assert reaches(cortex, waiting.id, "succeeded").premises_confirmed


def test_one_refused_proposal_sinks_no_other_and_a_second_try_may_mend_it(stack, model):
    cortex = stack.cortex()
    cortex.declare_predicate("payment", "many", type="money")
    promise = {"kind": "obligation", "debtor": "Ким", "creditor": "Денис", "premises": ["s1"]}
    notes = [
        promise | {"text": "Половина", "due": "в пятницу"},
        promise | {"text": "Остальное", "due": "до 15 января"},
    ]

    def reply(call):
        fee = "5 000 руб." if "Refused just now" in call.view else "50 000 руб."
        claims = [pointed("s1", "Ким", "payment", "120 000 руб.", mode="promised")]
        return {"claims": [*claims, pointed("s2", "Ким", "fee", fee)], "notes": notes, "close": "nonsense"}

    model.script(cortex, reply)
    text = "Половину переведу в пятницу, остальное до 15 января. Комиссия 5 000 руб."
    signal = read(cortex, text, speaker="Ким", occurred_at="2026-12-23")
    assert [each.due.date().isoformat() for each in cortex.due()] == ["2026-12-25", "2027-01-15"]
    assert [cortex.claim(each).value for each in signal.claims] == ["5 000 руб."]
    assert (len(model.calls(cortex)), signal.refused) == (2, 2)
    assert text.split(". ")[0] in model.calls(cortex)[1].view


def test_a_contract_is_not_its_own_party(cortex):
    cortex.declare_predicate("tenant", "one", type="entity")
    result = tick(cortex, *(payee(name, name, predicate="tenant") for name in ("Lease 17", "Orion Ltd")))
    assert [(each.index, each.reason) for each in result.rejected] == [
        (0, "value: a document is not its own tenant")
    ]
