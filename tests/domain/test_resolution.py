"""Which sides of a contradiction a person's choice decides between."""

import pytest

from aura.api import Contradiction, Remark
from aura.domain.knowledge.resolution import sides_to_decide
from aura.errors import Conflict, Invalid

BY_ANNA = Remark.model_construct(by="anna", details={"claim": "a"})


def contradiction(**changes):
    usual = {"id": "ctr_1", "state": "open", "claims": ["a", "b", "c"]}
    return Contradiction.model_construct(
        **usual | {"report": None, "resolution": None, "decisions": []} | changes
    )


@pytest.mark.parametrize(
    ("seen", "decided"),
    [(None, ["a", "b", "c"]), (["a", "b"], ["a", "b"]), (["c"], ["a", "c"]), (["b", "gone"], ["a", "b"])],
)
def test_a_choice_decides_only_against_the_sides_that_the_person_saw(seen, decided):
    assert sides_to_decide(contradiction(), "a", seen) == decided


def test_a_contradiction_that_is_over_says_how_it_ended():
    with pytest.raises(Conflict, match="is resolved by anna, not open"):
        sides_to_decide(contradiction(state="resolved", resolution=BY_ANNA), "a", None)
    with pytest.raises(Conflict, match="is lapsed, not open"):
        sides_to_decide(contradiction(state="lapsed"), "a", None)


def test_the_choice_must_be_a_side_and_one_that_has_lost_names_who_decided():
    with pytest.raises(Invalid, match="sides: a, b, c"):
        sides_to_decide(contradiction(), "d", None)
    with pytest.raises(Conflict, match="anna has decided for a"):
        sides_to_decide(contradiction(decisions=[BY_ANNA]), "d", None)


def test_a_reported_contradiction_is_decided_whole():
    reported = contradiction(report=BY_ANNA)
    assert sides_to_decide(reported, "a", ["c", "b"]) == ["a", "b", "c"]
    with pytest.raises(Invalid, match="decided whole"):
        sides_to_decide(reported, "a", ["b"])
