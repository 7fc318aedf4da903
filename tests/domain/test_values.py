from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.domain.knowledge.values import ValueType, parse_value, show
from aura.errors import Invalid

TYPES = get_args(ValueType)
PIECES = [*"0123456789 .,-/()$€", "2026", "000", " EUR", " руб.", " млн", " марта ", "да", "İ", "\ud800"]
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
)
raws = scalars | st.lists(scalars) | st.fixed_dictionaries({"amount": scalars, "currency": st.just("EUR")})


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("text", " Ёлочный\u00a0 двор", "елочный ДВОР"),
        ("text", 12.50, "12.5"),
        ("text", True, "True"),
        ("number", "1 000,50", 1000.5),
        ("money", "€2,100", {"amount": "2100.00", "currency": "EUR"}),
        ("date", "20 марта 2026", "2026-03-20"),
        ("date", 2026, "2026"),
        ("boolean", "Да", 1),
        ("entity", "Straße", "STRASSE"),
    ],
)
def test_two_spellings_of_one_value_share_a_key(kind, one, other):
    assert parse_value(one, kind).key == parse_value(other, kind).key


def test_the_key_tells_types_apart_but_null_has_one():
    assert len({parse_value("2026", kind).key for kind in ("text", "number", "date", "entity")}) == 4
    assert len({parse_value(None, kind).key for kind in TYPES}) == 1
    assert parse_value("null", "text").key != parse_value(None, "text").key


@pytest.mark.parametrize(
    ("raw", "kind"),
    [
        (" ", "text"),
        (["a"], "text"),
        ({}, "text"),
        (5, "entity"),
        (2, "boolean"),
        (True, "number"),
        (5, "money"),
    ],
)
def test_a_value_of_the_wrong_shape_is_refused(raw, kind):
    with pytest.raises(Invalid):
        parse_value(raw, kind)


def test_a_value_is_shown_for_people():
    values = [parse_value("€2,100", "money"), parse_value(None, "date"), parse_value("нет", "boolean")]
    assert [show(value) for value in values] == ["2100 EUR", "none", "no"]
    assert len(set(values)) == 3


@settings(derandomize=True, deadline=None, max_examples=300)
@given(raws)
def test_anything_is_refused_or_reads_back_from_its_own_data(raw):
    for kind in TYPES:
        try:
            value = parse_value(raw, kind)
        except Invalid as refusal:
            str(refusal).encode()
        else:
            assert parse_value(value.data, kind) == value
