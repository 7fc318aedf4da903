from hypothesis import given
from hypothesis import strategies as st

from aura.domain.events.reality import Spelling
from aura.domain.knowledge.entities import entities, likeness, mention_of
from aura.domain.names import Namer
from tests.harness.reference import seeded

NAMER = Namer(b"k" * 32, "test")


def mention(name, **ids):
    return mention_of(Spelling(name=name, ids=ids), NAMER)


def count(*mentions):
    return len(entities(mentions, []))


def test_case_quotes_spacing_and_yo_do_not_make_a_new_name():
    assert mention("ООО «Ёлочный  двор»") == mention('ооо "елочный двор"')


def test_a_phone_is_the_same_however_it_is_written():
    assert count(mention("Иван", phone="8 (912) 000-11-22"), mention("И. Петров", phone="+79120001122")) == 1


def test_a_shared_accountant_does_not_join_two_firms():
    assert (
        count(
            mention("A", inn="1", email="books@example.org"), mention("B", inn="2", email="books@example.org")
        )
        == 2
    )


def test_a_tax_office_code_joins_nobody():
    assert count(mention("A", kpp="770101001"), mention("B", kpp="770101001")) == 2


def test_a_bare_name_joins_its_only_bearer_and_neither_of_two():
    assert count(mention("Вереск"), mention("Вереск", inn="1")) == 1
    assert count(mention("Вереск"), mention("Вереск", inn="1"), mention("Вереск", inn="2")) == 3


ids = st.dictionaries(st.sampled_from(["inn", "email", "crm"]), st.sampled_from("123"))
mentions = st.lists(
    st.builds(lambda name, ids: mention(name, **ids), st.sampled_from("ABC"), ids), max_size=7
)


@seeded(300)
@given(mentions, st.randoms(use_true_random=False))
def test_order_never_matters_and_two_tax_ids_are_never_one_entity(found, random):
    groups = set(map(frozenset, entities(found, [])))
    assert groups == set(map(frozenset, entities(random.sample(found, len(found)), [])))
    for group in groups:
        assert len({each.ids["inn"] for each in found if each.id in group and "inn" in each.ids}) <= 1


def test_a_legal_form_in_full_is_as_its_letters():
    assert likeness("Acme Limited") == likeness("Acme Ltd")
    assert likeness("Общество с ограниченной ответственностью «Вереск»") == likeness("ООО Вереск")
