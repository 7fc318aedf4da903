"""Seeded random histories, through the whole stack."""

from datetime import date, timedelta
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.harness import reference
from tests.harness.installation import installed
from tests.harness.phrases import everything, pages
from tests.harness.reference import DAYS, day, histories, live, seeded


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """Its own, since its log grows long, and no test here needs a tick."""
    with installed(tmp_path_factory.mktemp("histories"), ["projector", "gateway"]) as own:
        yield own


def quick(examples):
    return settings(seeded(examples), phases=[Phase.generate])


def signal(said, subject="Deal", supersedes=()):
    claim = {
        "subject": subject,
        "predicate": "term",
        "value": said.value,
        "valid_from": None if said.undated else day(said.start),
        "valid_to": said.end and day(said.end),
        "negated": said.negated,
        "supersedes": list(supersedes),
    }
    return {
        "id": f"{subject}-{said.id}",
        "origin": said.origin,
        "occurred_at": day(said.said),
        "claims": [claim],
    }


def started(stack, single):
    cortex = stack.cortex()
    cortex.declare_predicate("term", "one" if single else "many")
    return cortex


def play(cortex, steps, subject="Deal"):
    """The claims' ids, and the position after each step."""
    ids, positions = {}, []
    for kind, what, *rest in steps:
        if kind == "say":
            ids[what.id] = cortex.send(**signal(what, subject, (ids[each] for each in rest[0]))).claims[0]
        else:
            cortex.retract(ids[what], "wrong")
        positions.append(cortex.position)
    return ids, positions


def standing(answer):
    return answer.status, {claim.id for side in (*answer.values, *answer.denied) for claim in side.claims}


def values(stretches):
    sides = [side for each in stretches for side in (*each.values, *each.denied)]
    return sorted((side.value, side.claims[0].negated) for side in sides)


def shape(cortex, subject="Deal"):
    return [
        (
            each.start,
            each.end,
            each.status,
            {(c.evidence[0].signal, c.negated) for side in (*each.values, *each.denied) for c in side.claims},
        )
        for each in cortex.timeline(subject, "term")
    ]


def outdate_the_register(cortex, *subjects):
    """After this, a read of an earlier position works its answer out from the claims."""
    cortex.send(claims=[{"subject": each, "predicate": "term", "value": "later"} for each in subjects])
    cortex.belief(subjects[0], "term")


@quick(30)
@given(histories(), st.booleans(), st.data())
def test_answers_and_contradictions_equal_the_reference_at_any_two_times(stack, steps, single, data):
    with started(stack, single) as cortex:
        ids, positions = play(cortex, steps)
        for known in {len(steps), data.draw(st.integers(1, len(steps)))}:
            for t in DAYS:
                status, words = reference.belief(*live(steps[:known]), single, t)
                times = {"valid_at": day(t), "known_at": positions[known - 1]}
                assert standing(cortex.belief("Deal", "term", **times)) == (
                    status,
                    {ids[each] for each in words},
                )
                assert bool(list(cortex.contradictions(state="open", **times))) == (status == "disputed")


@quick(20)
@given(
    histories(),
    histories(4),
    st.sampled_from(["one", "many", "each"]),
    st.sampled_from(["erase", "merge", "unmerge", "resolve", "declare"]),
    st.data(),
)
def test_the_register_equals_the_beliefs_at_any_two_times(stack, first, second, cardinality, twist, data):
    with stack.cortex() as cortex:
        cortex.declare_predicate("term", cardinality)
        positions = play(cortex, first, "A")[1] + play(cortex, second, "B")[1]
        if twist == "erase":
            cortex.erase("A-0", "asked to")
        elif twist == "declare":
            cortex.declare_predicate("term", "many" if cardinality == "one" else "one")
        elif twist.endswith("merge"):
            merge = cortex.merge(["A", "B"], "the same deal")
            positions.append(merge.position)
            if twist == "unmerge":
                cortex.unmerge(merge.id, "a mistake")
        elif found := next(cortex.contradictions(state="open"), None):
            cortex.resolve(found.id, found.claims[0], "checked")
        registers = {
            (known_at, t): cortex.register("term", valid_at=day(t), known_at=known_at).items
            for known_at in (cortex.position, data.draw(st.sampled_from(positions)))
            for t in DAYS
        }
        outdate_the_register(cortex, "A", "B")
        for (known_at, t), register in registers.items():
            times = {"valid_at": day(t), "known_at": known_at}
            rows = [standing(row.cells["term"]) for row in register]
            beliefs = [
                standing(cortex.belief(each.id, "term", **times))
                for each in cortex.entities(known_at=known_at)
            ]
            assert len(rows) == sum(status != "unknown" for status, _ in beliefs)
            assert all(each in beliefs for each in rows)


@quick(15)
@given(histories(), st.booleans(), st.randoms(use_true_random=False))
def test_the_order_of_arrival_does_not_matter(stack, steps, single, random):
    claims = [step[1] for step in steps if step[0] == "say"]
    with started(stack, single) as one_by_one, started(stack, single) as shuffled:
        for claim in claims:
            one_by_one.send(**signal(claim))
        shuffled.send_many([signal(claim) for claim in random.sample(claims, len(claims))])
        assert shape(one_by_one) == shape(shuffled)
        assert bool(list(one_by_one.contradictions(state="open"))) == bool(
            list(shuffled.contradictions(state="open"))
        )


@quick(15)
@given(histories(5), histories(5), st.booleans())
def test_a_merge_pools_the_claims_and_an_unmerge_puts_everything_back(stack, first, second, single):
    def state():
        opened = {
            each.id: (each.claims, each.start, each.end) for each in cortex.contradictions(state="open")
        }
        return shape(cortex, "A"), shape(cortex, "B"), opened, list(cortex.entities())

    with started(stack, single) as cortex:
        play(cortex, first, "A")
        play(cortex, second, "B")
        before = state()
        merge = cortex.merge(["A", "B"], "the same deal")
        pooled = shape(cortex, "A")
        assert pooled == shape(cortex, "B")
        assert bool(list(cortex.contradictions(state="open"))) == any(
            each[2] == "disputed" for each in pooled
        )
        cortex.unmerge(merge.id, "a mistake")
        assert state() == before


def test_the_register_follows_a_long_series_as_it_is_corrected(stack):
    def said(number, value, **more):
        start = date(2020, 1, 1) + timedelta(days=2 * number)
        return {
            "origin": "feed",
            "claims": [{"subject": "Rate", "predicate": "term", "value": value, "valid_from": str(start)}],
            **more,
        }

    with started(stack, True) as cortex:
        ids = [each.claims[0] for each in cortex.send_many([said(n, n) for n in range(130)])]
        for change in (said(130, "new"), said(50.5, "between"), said(120, "rival", origin="other")):
            cortex.send(**change)
            cortex.belief("Rate", "term")
        cortex.retract(ids[80], "wrong")
        stored, position = list(cortex.timeline("Rate", "term")), cortex.position
        outdate_the_register(cortex, "Rate")
        assert list(cortex.timeline("Rate", "term", known_at=position)) == stored


@pytest.mark.parametrize("single", [True, False])
def test_periods_of_any_length_are_found_among_the_days_of_a_series(stack, single):
    def said(origin, value, start, days):
        period = {"valid_from": day(start), "valid_to": days and day(start + days)}
        claim = {"subject": "Rate", "predicate": "term", "value": value, **period}
        return {"origin": origin, "claims": [claim]}

    series = {f"day {n}": (n, 1) for n in range(130)}
    others = {f"for {days}": (10, days) for days in (31, 32, 33, 34, 100, None)}
    with started(stack, single) as cortex:
        cortex.send_many([said("feed", value, *period) for value, period in series.items()])
        for value, period in others.items():
            cortex.send(**said(value, value, *period))
            cortex.belief("Rate", "term")
        cortex.send(**said("late", "day 11", 11, 1))
        for t in (9, 10, 11, 12, 41, 42, 43, 44, 109, 110, 500):
            right = {
                v for v, (start, days) in (series | others).items() if start <= t < start + (days or 999)
            }
            for moment in (day(t), day(t + 1) - timedelta(microseconds=1)):
                found = [side.value for side in cortex.belief("Rate", "term", valid_at=moment).values]
                assert sorted(found) == sorted(right)
        stored, position = list(cortex.timeline("Rate", "term")), cortex.position
        outdate_the_register(cortex, "Rate")
        assert list(cortex.timeline("Rate", "term", known_at=position)) == stored


def test_the_register_follows_days_that_are_revised_many_times(stack):
    chance, first = Random(1), date(2020, 1, 1)

    def revision(start, days, value, said, origin="feed", **more):
        period = {
            "valid_from": first + timedelta(start),
            "valid_to": days and first + timedelta(start + days),
        }
        claim = {"subject": "Rate", "predicate": "term", "value": value, **period, **more}
        return {"origin": origin, "occurred_at": day(said), "claims": [claim]}

    def any_revision(start):
        days, origin = chance.choice([1] * 8 + [2, None]), chance.choice(["feed"] * 5 + ["other"])
        return revision(start, days, chance.choice("ab"), chance.randrange(9), origin)

    def check():
        stored, position = list(cortex.timeline("Rate", "term")), cortex.position
        cortex.send(**revision(-9, 1, position, 0))
        cortex.belief("Rate", "term")
        assert list(cortex.timeline("Rate", "term", known_at=position)) == stored

    with started(stack, True) as cortex:
        # A revision that was itself revised still ends the longer claim that it restated.
        cortex.send_many([revision(200, 2, "a", 0), revision(200, 1, "a", 1)])
        cortex.send_many([revision(200, 1, "b", 2), revision(210, 1, "a", 0), revision(210, 1, "b", 1)])
        for _ in range(6):
            sent = cortex.send_many([any_revision(start) for start in range(0, 180, 3)])
            check()
        cortex.retract(sent[0].claims[0], "wrong")
        cortex.send(**revision(200, 1, "c", 3))
        check()
        # An earlier word stands again once the last one is overruled.
        (last,) = cortex.send(**revision(210, 1, "c", 3)).claims
        cortex.send(**revision(210, 1, "d", 0, supersedes=[last]))
        check()


@pytest.mark.parametrize(("cardinality", "kind"), [("many", "text"), ("many", "entity"), ("each", "text")])
def test_the_register_follows_a_long_list_of_values(stack, cardinality, kind):
    chance = Random(2)

    def said(value, **more):
        start = chance.randrange(4)
        period = {"valid_from": day(start), "valid_to": chance.choice([None, day(start + 1), day(start + 3)])}
        claim = {"subject": "Agency", "predicate": "term", "value": value, **period, **more}
        return {"origin": chance.choice("ab"), "occurred_at": day(chance.randrange(5)), "claims": [claim]}

    def check(*signals):
        sent = cortex.send_many(signals)
        stored, position = list(cortex.timeline("Agency", "term", by_value=True)), cortex.position
        outdate_the_register(cortex, "Agency")
        assert list(cortex.timeline("Agency", "term", by_value=True, known_at=position)) == stored
        return sent[0].claims[0]

    with stack.cortex() as cortex:
        cortex.declare_predicate("term", cardinality, type=kind)
        cortex.send_many([said(f"Client {n}") for n in range(110)])
        if kind == "entity":
            cortex.merge(["Client 1", "Client 2"], "the same")
        for _ in range(3):
            last = check(*(said(f"Client {n}") for n in (1, 3, 3, 4, 200)))
        check(said("Client 3", negated=True), said("Client 8", negated=True))
        check(said("Client 8"), said("Client 9"))
        cortex.declare_predicate("term", cardinality, type="entity")
        check(said("Client 5"), said("Client 201"))
        cortex.retract(last, "wrong")
        check(said("Client 6", supersedes=[check(said("Client 7", valid_from=day(0), valid_to=None))]))


def test_a_name_makes_an_edge_of_the_same_text_far_back_in_a_long_series(stack):
    def said(number, value):
        start = date(2020, 1, 1) + timedelta(number)
        period = {"valid_from": start, "valid_to": start + timedelta(1)}
        return {"subject": "Shop", "predicate": "term", "value": value, **period}

    with started(stack, True) as cortex:
        cortex.send(claims=[said(n, f"Keeper {n}") for n in range(105)])
        cortex.declare_predicate("term", "one", type="entity")
        assert not cortex.graph("Shop", valid_at="2020-01-01").edges
        cortex.send(claims=[said(200, "Keeper 0")])
        assert len(cortex.graph("Shop", valid_at="2020-01-01").edges) == 1


def test_a_name_that_was_erased_and_is_given_again_is_in_every_row(stack):
    def said(name, predicate):
        subject = {"name": name, "ids": {"inn": "7701234567"}}
        return [{"subject": subject, "predicate": predicate, "value": "x"}]

    with started(stack, True) as cortex:
        cortex.send(id="first", claims=said("Alder", "other"))
        cortex.send(claims=said("Birch", "term"))
        cortex.erase("first", "asked to")
        assert [row.subject for row in cortex.register("term").items] == ["Birch"]
        cortex.send(claims=said("Alder", "other"))
        assert [row.subject for row in cortex.register("term").items] == ["Alder"]


@quick(12)
@given(histories(), st.booleans())
def test_a_timeline_is_the_same_in_pages_by_moments_and_from_the_claims(stack, steps, single):
    with started(stack, single) as cortex, stack.http(cortex) as http:
        play(cortex, steps)
        whole, position = list(cortex.timeline("Deal", "term")), cortex.position
        asked = {"subject": "Deal", "predicate": "term", "known_at": position, "limit": 1}
        for _ in ("from the register", "from the claims"):
            paged = [item for page in pages(http, "/timeline", **asked) for item in page["items"]]
            assert paged == [each.model_dump(mode="json") for each in whole]
            for t in DAYS:
                times = {"valid_at": day(t), "known_at": position}
                holding = [s for s in whole if s.start <= day(t) and (s.end is None or day(t) < s.end)]
                assert list(cortex.timeline("Deal", "term", **times)) == holding
                apart = cortex.timeline("Deal", "term", by_value=True, **times)
                assert values(apart) == values(holding)
            outdate_the_register(cortex, "Deal")


def test_a_rebuild_changes_nothing(stack):
    played = []

    @quick(12)
    @given(
        histories(), histories(4), st.booleans(), st.sampled_from(["erase", "merge", "resolve", "declare"])
    )
    def write(first, second, single, twist):
        cortex = started(stack, single)
        _, positions = play(cortex, first, "A")
        if twist == "erase":
            cortex.erase("A-0", "asked to")
        elif twist == "declare":
            cortex.declare_predicate("term", "many" if single else "one", protected=True)
        play(cortex, second, "B")
        if twist == "merge":
            cortex.merge(["A", "B"], "the same deal")
        elif twist == "resolve" and (found := next(cortex.contradictions(state="open"), None)):
            cortex.resolve(found.id, found.claims[0], "checked")
        played.extend([(cortex, positions[-1]), (cortex, cortex.position)])

    write()
    before = [everything(cortex, known_at=position, valid_at=day(3)) for cortex, position in played]
    assert "equal a replay" in stack.cli("verify").stdout
    stack.cli("rebuild")
    assert [everything(cortex, known_at=position, valid_at=day(3)) for cortex, position in played] == before
