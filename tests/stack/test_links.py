"""One contract is one entity, however it is spelt."""

import pytest

from tests.harness.phrases import believed, refused, state

SPELLINGS = [
    "41/26",
    "Договор 41/26",
    "договор аренды №41/26 от 20.01.2026",
    "ДОГОВОР АРЕНДЫ нежилого помещения № 41/26",
    "Lease No. 41/26",
    "Дог. N 41/26",
]


def names(cortex):
    return sorted(sorted(each.aliases) for each in cortex.entities(after="head"))


def doubts(cortex):
    return sorted(sorted(each.name for each in pair.entities) for pair in cortex.suggestions(after="head"))


@pytest.mark.parametrize("spellings", [SPELLINGS, SPELLINGS[::-1]])
def test_six_spellings_are_one_lease_whose_rents_disagree(cortex, spellings):
    cortex.declare_predicate("rent", "one")
    first = cortex.claim(state(cortex, "a", spellings[0], "rent", "1")).position
    for number, spelling in enumerate(spellings[1:]):
        state(cortex, f"source {number}", spelling, "rent", str(number + 2))
    assert names(cortex) == [sorted(SPELLINGS)]
    assert believed(cortex, "контракт № 41/26", "rent") == ("disputed", list("123456"))
    assert len(list(cortex.contradictions(state="open"))) == 1
    assert believed(cortex, spellings[0], "rent", known_at=first) == ("held", ["1"])


def test_a_link_is_recorded_and_once_undone_is_not_made_again(cortex):
    for spelling in ("Договор аренды 41/26", "41/26"):
        state(cortex, "crm", spelling, "note", spelling)
    (link,) = cortex.entity("41/26").merges
    assert (link.event, link.by) == ("entities.merged", "aura")
    assert [each.id for each in cortex.changes() if each.kind == "merged"] == [link.details["merge"]]
    cortex.unmerge(link.details["merge"], "That row is a parking place.")
    state(cortex, "crm", "Договор № 41/26", "note", "again")
    assert names(cortex) == [["41/26"], ["Договор аренды 41/26", "Договор № 41/26"]]


def test_two_contracts_numbered_1_stay_apart_and_a_spelling_that_fits_both_waits_for_a_person(cortex):
    first, bare, second = "Договор № 1 от 01.02.2026", "договор 1", "Договор № 1 от 05.03.2026"
    for spelling in (first, bare):
        state(cortex, "crm", spelling, "note", "x")
    assert names(cortex) == [[first, bare]]
    state(cortex, "crm", second, "note", "x")
    assert names(cortex) == [[first], [second], [bare]]
    assert [first, bare] in doubts(cortex) and [second, bare] in doubts(cortex)
    with refused(409, "ambiguous"):
        cortex.belief("1", "note")


def test_an_invoice_and_a_contract_with_one_number_stay_apart(cortex):
    for spelling in ("Договор 41/26", "Счёт № 41/26", "Счёт по договору 41/26"):
        state(cortex, "crm", spelling, "note", "x")
    with refused(409, "ambiguous"):
        cortex.belief("41/26", "note")
    state(cortex, "crm", "41/26", "note", "x")
    assert len(names(cortex)) == 4
    assert ["41/26", "Договор 41/26"] in doubts(cortex)


def test_a_legal_form_in_full_is_the_same_firm_unless_the_tax_ids_differ(cortex):
    full = "Общество с ограниченной ответственностью «{}»"
    subjects = [
        {"name": full.format("Вереск"), "ids": {"inn": "0123456789"}},
        'ООО "Вереск"',
        "АО «Вереск»",
        {"name": full.format("Луч"), "ids": {"inn": "1111111111"}},
        {"name": "ООО «Луч»", "ids": {"inn": "2222222222"}},
    ]
    cortex.send(claims=[{"subject": each, "predicate": "city", "value": "Тверь"} for each in subjects])
    assert [each for each in names(cortex) if len(each) > 1] == [['ООО "Вереск"', full.format("Вереск")]]
