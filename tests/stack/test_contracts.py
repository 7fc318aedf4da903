"""Contracts become facts: the example folder, and what may happen to it."""

import re
from zoneinfo import ZoneInfo

import pytest

from tests.harness.contracts import Reader
from tests.harness.documents import letter
from tests.harness.phrases import believed, eventually, everything, pointed, read, refused, state
from tests.harness.servers import PROJECT

CONTRACTS = PROJECT / "examples" / "agency" / "contracts"
LEASE, ADDENDUM = CONTRACTS / "Договор 41-26.docx", CONTRACTS / "Допсоглашение 1 к 41-26.docx"
LLC = "Общество с ограниченной ответственностью"
FRAMES = {
    "ДОГОВОР АРЕНДЫ": ["января 2026", f"{LLC} «Речной Двор»", f"{LLC} «Вереск»"],
    "ДОПОЛНИТЕЛЬНОЕ СОГЛАШЕНИЕ": ["августа 2026", "ООО «Речной Двор»", "ООО «Вереск»"],
    "OFFICE LEASE": ["January 2026", "Harbour Estates Ltd", "Larkspur Studio Ltd"],
    "ADDENDUM No. 1": ["May 2026", "Harbour Estates Ltd", "Larkspur Studio Ltd"],
    "ADDENDUM No. 2": ["October 2026"],
}
TERMS = {
    "start_date": ["1 февраля 2026", "1 February 2026"],
    "end_date": ["31 января 2028"],
    "term": ["two (2) years"],
    "rent": ["480 000", "490 000", "525 000", "2,100", "EUR 2,250"],
    "deposit": ["960 000", "two months"],
    "area": ["860,5", "140"],
    "payment_day": ["10", "third"],
    "indexation": ["8"],
    "late_fee": ["0,2", "0.05"],
    "notice_period": ["60 (шестьдесят)", "ninety (90)"],
    "governing_law": ["Ireland"],
}


def money(amount, currency="RUB"):
    return {"amount": str(amount), "currency": currency}


@pytest.fixture
def cortex(stack, model):
    with stack.cortex(timezone="Europe/Moscow") as made:
        made.load_predicates("contracts")
        model.script_documents(made, Reader(FRAMES, TERMS))
        yield made


def take(cortex, *paths):
    files = [cortex.ingest(path).file for path in paths]
    eventually(lambda: not list(cortex.signals(status="waiting", after="head")))
    return files


def on(cortex, subject, day):
    beliefs = cortex.entity(subject, valid_at=day, after="head").beliefs
    assert {each.status for each in beliefs} == {"held"}
    return {each.predicate: each.values[0].value for each in beliefs if each.predicate != "party"}


def claim_of(cortex, subject, predicate, day):
    return cortex.belief(subject, predicate, valid_at=day, after="head").values[0].claims[0]


def spans(cortex, subject, predicate):
    def day(moment):
        return moment and moment.astimezone(ZoneInfo("Europe/Moscow")).date().isoformat()

    return [
        (day(each.start), day(each.end), each.status, *(side.value for side in each.values))
        for each in cortex.timeline(subject, predicate, after="head")
    ]


@pytest.mark.parametrize("order", [(LEASE, ADDENDUM), (ADDENDUM, LEASE)])
def test_an_addendum_replaces_edits_and_deletes_clauses_whichever_file_comes_first(cortex, order):
    for path in order:
        take(cortex, path)
    before = {
        "landlord": f"{LLC} «Речной Двор»",
        "tenant": f"{LLC} «Вереск»",
        "signed_date": "2026-01-15",
        "start_date": "2026-02-01",
        "end_date": "2028-01-31",
        "rent": money(480000),
        "deposit": money(960000),
        "area": "860.5",
        "payment_day": "10",
        "indexation": "8",
        "notice_period": "60 days",
    }
    assert on(cortex, "41/26", "2026-08-31") == before | {"late_fee": "0.2"}
    assert on(cortex, "41/26", "2026-09-01") == before | {"rent": money(525000), "indexation": "6"}
    assert spans(cortex, "41/26", "rent") == [
        ("2026-02-01", "2026-09-01", "held", money(480000)),
        ("2026-09-01", None, "held", money(525000)),
    ]
    assert cortex.entity("41/26", valid_at="2026-01-14").beliefs == []
    assert (list(cortex.contradictions()), list(cortex.refusals())) == ([], [])
    rent, edited = (
        claim_of(cortex, "41/26", *each) for each in (("rent", "2026-03-01"), ("indexation", "2026-10-01"))
    )
    assert [each.clause for each in rent.evidence] == ["3.1", "2.1"]
    assert (edited.evidence[0].clause, edited.evidence[0].place.name) == ("2", ADDENDUM.name)
    assert rent.flags == edited.flags == ["unconfirmed"]
    assert cortex.entity("ООО «Вереск»").ids == {"inn": ["0123456789"]}
    assert [cortex.register(each).total for each in ("landlord,tenant", "signed_date")] == [1, 2]


def test_a_schedule_gives_periods_and_code_computes_the_end_and_the_deposit(cortex):
    take(cortex, CONTRACTS / "lease-17.md")
    assert spans(cortex, "Lease 17", "rent") == [
        ("2026-02-01", "2027-02-01", "held", money(2100, "EUR")),
        ("2027-02-01", "2028-02-01", "held", money(2180, "EUR")),
    ]
    end, deposit = (claim_of(cortex, "17", each, "2026-03-01") for each in ("end_date", "deposit"))
    assert (end.value, end.mode, deposit.value, deposit.mode) == (
        "2028-01-31",
        "inferred",
        money(4200, "EUR"),
        "inferred",
    )
    assert [each.clause for each in deposit.evidence] == ["3.2", "Schedule"]
    assert "Monthly rent (EUR)" in claim_of(cortex, "17", "rent", "2026-03-01").evidence[1].quote
    assert on(cortex, "17", "2026-03-01")["payment_day"] == "3"


SECOND = """ADDENDUM No. 2
to Lease No. 17
Made on 5 October 2026.
1. In clause 3.1, "2,250" is replaced by "2,300".
2. Clause 2.2 is deleted.
3. These changes take effect on 1 November 2026."""


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
def test_a_second_addendum_changes_what_the_first_one_wrote(cortex, tmp_path, order):
    (second := tmp_path / "second.txt").write_text(SECOND)
    for at in order:
        take(cortex, (CONTRACTS / "lease-17.md", CONTRACTS / "addendum-2026-05-20.pdf", second)[at])
    assert [each[:1] + each[2:] for each in spans(cortex, "Lease 17", "rent")] == [
        (day, "held", money(amount, "EUR"))
        for day, amount in (("2026-02-01", 2100), ("2026-06-01", 2250), ("2026-11-01", 2300))
    ]
    assert spans(cortex, "Lease 17", "notice_period") == [
        ("2026-01-12", "2026-06-01", "held", "90 days"),
        ("2026-06-01", "2026-11-01", "held", "60 days"),
    ]
    assert list(cortex.contradictions(state="open")) == []


def addendum(tmp_path, *clauses):
    opening = ["ДОПОЛНИТЕЛЬНОЕ СОГЛАШЕНИЕ № 1", "к договору аренды № 41/26", "10 августа 2026 г."]
    numbered = (f"{at}. {each}" for at, each in enumerate([*clauses, "Вступает в силу с 01.09.2026."], 1))
    (path := tmp_path / "addendum.txt").write_text("\n".join([*opening, *numbered]))
    return path


@pytest.mark.parametrize(
    ("clauses", "changed", "refusals"),
    [
        (
            [
                "Пункт 2.1 изложить так: «Срок аренды: с 1 февраля 2026 года по 31.01.2029».",
                "Пункт 3.1 изложить так: «Арендная плата составляет 525 000 рублей».",
            ],
            {"rent": money(525000), "end_date": "2029-01-31"},
            0,
        ),
        (["Пункт 3.4 изложить так: «Арендатор оплачивает уборку, 5 000 руб.»."], {"deposit": None}, 1),
        (["Пункт 3 Приложения № 2 исключить."], {}, 1),
        (["Пункты 3.2–3.4 исключить."], dict.fromkeys(["payment_day", "indexation", "deposit"]), 0),
        (["В пункте 3.3 цифру 8 заменить на 4."], {"indexation": "4"}, 0),
        (
            [
                "В пункте 3.3 слова «8» заменить словами «4», "
                "в пункте 3.1 слова «480 000» заменить словами «500 000»."
            ],
            {"indexation": "4", "rent": money(500000)},
            0,
        ),
        (["С 01.01.2027 пункт 4.1 исключить."], {}, 0),
    ],
)
def test_an_addendum_changes_just_what_it_says_from_when_it_says(
    cortex, model, tmp_path, clauses, changed, refusals
):
    model.script_documents(cortex, Reader(FRAMES, TERMS | {"end_date": ["31 января 2028", "31.01.2029"]}))
    take(cortex, LEASE)
    before = on(cortex, "41/26", "2026-08-31")
    take(cortex, addendum(tmp_path, *clauses))
    assert on(cortex, "41/26", "2026-08-31") == before
    assert on(cortex, "41/26", "2026-09-01") == {
        name: each for name, each in (before | changed).items() if each
    }
    assert len(list(cortex.refusals())) == refusals


def test_a_computed_end_follows_an_edited_term_and_a_yearly_rent_is_divided(cortex, model, tmp_path):
    lease = (CONTRACTS / "lease-17.md").read_text().partition("## Schedule")[0]
    lease = lease.replace("the rent set out in the Schedule", "an annual rent of EUR 24,000, payable monthly")
    lease = lease.replace("1.2. ", "1.2. It is owned under Contract No. 45 and Agreement No. 778. ")
    edit = SECOND.replace('3.1, "2,250"', '2.1, "two (2)"').replace("2,300", "five (5)")
    model.script_documents(cortex, Reader(FRAMES, TERMS | {"rent": ["EUR 24,000"]}))
    for name, text in (("lease.md", lease), ("edit.txt", edit)):
        (tmp_path / name).write_text(text)
        take(cortex, tmp_path / name)
    assert [each[3] for each in spans(cortex, "17", "end_date")] == ["2028-01-31", "2031-01-31"]
    assert (on(cortex, "17", "2026-03-01")["deposit"], list(cortex.refusals())) == (money(4000, "EUR"), [])


def test_a_new_reading_that_fails_withdraws_nothing(cortex, model):
    (lease,) = take(cortex, LEASE)
    before, right = on(cortex, "41/26", "2026-03-01"), Reader(FRAMES, TERMS)
    model.script_documents(cortex, lambda call: {"error": 1} if "\nFind:" in call.view else right(call))
    cortex.reread(lease)
    take(cortex)
    assert (on(cortex, "41/26", "2026-03-01"), len(list(cortex.refusals()))) == (before, 1)


def test_the_crm_disputes_only_the_months_in_which_it_differs(cortex):
    state(cortex, "crm", "41/26", "rent", "525000 RUB", valid_from="2026-02-01")
    state(cortex, "crm", "41/26", "tenant", {"name": 'ООО "Вереск"', "ids": {"inn": "0123456789"}})
    take(cortex, LEASE, ADDENDUM)
    assert [each[:3] for each in spans(cortex, "Договор 41/26", "rent")] == [
        ("2026-02-01", "2026-09-01", "disputed"),
        ("2026-09-01", None, "held"),
    ]
    assert len(list(cortex.contradictions(state="open"))) == 1


def test_an_unconfirmed_addendum_only_disputes_what_a_person_confirmed(stack, cortex):
    take(cortex, LEASE)
    anna = stack.acting_as(cortex, "operator", name="anna")
    for predicate in ("rent", "late_fee"):
        early = anna.confirm(claim_of(cortex, "41/26", predicate, "2026-03-01").id).position
    confirmed = claim_of(cortex, "41/26", "rent", "2026-03-01")
    assert (confirmed.confirmed_by, confirmed.flags) == ("anna", [])
    take(cortex, ADDENDUM)
    for predicate in ("rent", "late_fee"):
        assert [each[2] for each in spans(cortex, "41/26", predicate)] == ["held", "disputed"]
    for contradiction in list(cortex.contradictions(state="open")):
        anna.confirm(next(each.id for each in contradiction.sides if each.flags), "As signed.")
    later = on(cortex, "41/26", "2026-10-01")
    assert (later["rent"], "late_fee" in later, list(cortex.contradictions(state="open"))) == (
        money(525000),
        False,
        [],
    )
    assert cortex.claim(confirmed.id, known_at=early - 1).confirmed_by == "anna"
    assert cortex.claim(confirmed.id, known_at=confirmed.position).flags == ["unconfirmed"]


def test_a_file_is_read_again_with_no_doubles_and_what_a_person_did_stands(cortex, model):
    model.script_documents(cortex, Reader(FRAMES, TERMS | {"area": ["12"], "deposit": []}))
    lease, _ = take(cortex, LEASE, ADDENDUM)
    cortex.correct(claim_of(cortex, "41/26", "payment_day", "2026-03-01").id, "11", "Agreed by phone.")
    first = on(cortex, "41/26", "2026-10-01")
    assert (first["area"], "deposit" in first) == ("12", False)
    for terms, changed in (
        (TERMS, {"area": "860.5", "deposit": money(960000)}),
        (TERMS | {"area": ["12"], "deposit": []}, {}),
    ):
        model.script_documents(cortex, Reader(FRAMES, terms))
        cortex.reread(lease)
        take(cortex)
        assert on(cortex, "41/26", "2026-10-01") == first | changed
        assert {len(side.claims) for each in cortex.entity("41/26").beliefs for side in each.values} == {1}
    with refused(404, "no file"):
        cortex.reread("fil_0")


def test_a_contract_edited_in_place_corrects_itself(cortex, tmp_path):
    for rent in ("2,100", "2,150"):
        (path := tmp_path / "lease.md").write_text(
            (CONTRACTS / "lease-17.md").read_text().replace("2,180", rent)
        )
        take(cortex, path)
    assert believed(cortex, "Lease 17", "rent", valid_at="2027-03-01") == ("held", [money(2150, "EUR")])


def test_an_attachment_is_read_as_a_document_under_its_senders_origin(cortex, tmp_path):
    (path := tmp_path / "a.eml").write_bytes(
        letter("Договор во вложении.", attached=[("д.docx", LEASE.read_bytes())])
    )
    take(cortex, path)
    assert claim_of(cortex, "41/26", "rent", "2026-03-01").origin == "mail:irina@veresk.example"


def test_a_wish_in_a_chat_takes_its_contract_from_the_thread_and_is_not_the_rent(cortex, model):
    take(cortex, LEASE)
    read(cortex, "Договор 41/26 продлевать будете?", thread="chat", speaker="Олег")

    def wish(call):
        subject = re.search(r"Договор 41/26", call.view.partition("# Earlier in the thread")[2])[0]
        return {"claims": [pointed("s1", subject, "rent", {"other": "450 тыс."}, mode="planned")]}

    model.script(cortex, wish)
    read(cortex, "Да, но хотим 450 тыс. вместо нынешних", thread="chat", speaker="Ирина")
    assert believed(cortex, "41/26", "rent", mode="planned") == ("held", [money(450000)])
    assert believed(cortex, "41/26", "rent") == ("held", [money(480000)])


def test_a_refusal_is_retried_once_and_what_stays_refused_is_shown(stack, cortex, model):
    right = Reader(FRAMES, TERMS)

    def stubborn(call):
        reply = right(call)
        if "area" in reply:
            reply["governing_law"] = "Narnia"
            reply["area"] = reply["area"] if "was refused" in call.view else {"other": "141"}
        return reply

    model.script_documents(cortex, stubborn)
    take(cortex, CONTRACTS / "lease-17.md")
    (refusal,), (file,), (signal,) = cortex.refusals(), cortex.files(), cortex.signals()
    assert ("narnia" in refusal.reason, refusal.place.name, file.refused, signal.refused) == (
        True,
        "lease-17.md",
        1,
        1,
    )
    assert next(each.refused for each in cortex.status().cortexes if each.name == cortex.name) == 1
    assert on(cortex, "17", "2026-03-01")["area"] == "140"
    assert "Narnia" in stack.cli("refusals", cortex=cortex).stdout
    cortex.dismiss_refusal(refusal.id)
    assert list(cortex.refusals()) == []


def test_a_tick_records_what_was_sent_until_the_document_is_erased(stack, cortex, model):
    take(cortex, LEASE, ADDENDUM)
    recorded = [call["request"] for tick in cortex.ticks() for call in cortex.tick(tick.id).calls]
    assert recorded == [call.request for call in model.calls(cortex)]
    for signal in list(cortex.signals()):
        cortex.erase(signal.id, "Asked.")
    assert {cortex.tick(tick.id, after="head").calls for tick in cortex.ticks()} == {None}
    assert [each.document for each in cortex.signals()] == [None, None]
    assert stack.tables_holding("Речной", cortex) == []


def test_a_replay_of_the_log_gives_the_same_contracts(small_stack, model):
    cortex = small_stack.cortex(timezone="Europe/Moscow")
    cortex.load_predicates("contracts")
    model.script_documents(cortex, Reader(FRAMES, TERMS))
    state(cortex, "crm", "41/26", "rent", "525000 RUB", valid_from="2026-02-01")
    take(cortex, ADDENDUM, LEASE)
    cortex.confirm(claim_of(cortex, "41/26", "late_fee", "2026-03-01").id)
    before = everything(cortex)
    small_stack.cli("rebuild")
    assert everything(cortex) == before


def test_reading_a_lease_proposes_its_obligations_once_and_a_person_accepts_them(cortex):
    (file,) = take(cortex, LEASE)
    cortex.reread(file)
    take(cortex)
    proposed = {each.text.partition(":")[0]: each.id for each in cortex.items(state="proposed", after="head")}
    assert (len(list(cortex.items())), list(cortex.due())) == (2, [])
    cortex.accept(proposed["Арендная плата"], start="2028-01-01")
    cortex.accept(proposed["Последний день для уведомления"])
    assert [(each.id[-10:], each.amount) for each in cortex.due(until="2030")] == [
        ("2027-12-02", None),
        ("2028-01-10", money(480000)),
    ]
