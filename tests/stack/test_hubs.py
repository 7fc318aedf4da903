"""Entities with many edges, many senders, and many similar names."""

from datetime import date, timedelta

import pytest

from aura.store.queries import graph, timelines
from tests.harness.phrases import pages, refused, state

DEALS = graph.MAX_ENTITIES + 20


@pytest.fixture(scope="module")
def hub(stack):
    with stack.cortex() as cortex:
        cortex.declare_predicate("agent", "one", type="entity")
        cortex.declare_predicate("lists", "many", type="entity")
        claims = [{"subject": f"Deal {n}", "predicate": "agent", "value": "Agency"} for n in range(DEALS)]
        claims += [{"subject": "Agency", "predicate": "lists", "value": f"Flat {n}"} for n in range(150)]
        cortex.send(claims=[*claims, {"subject": "Agency", "predicate": "city", "value": "Perm"}])
        yield cortex


def values_in(beliefs):
    return [side["value"] for belief in beliefs for side in belief["values"]]


@pytest.mark.parametrize("path", ["/graph", "/entity", "/belief"])
def test_pages_add_up_to_the_whole_though_it_changes_between_them(stack, hub, path):
    parts = {
        "/graph": lambda page: [str(edge) for edge in page["edges"]],
        "/entity": lambda page: values_in(page["beliefs"]),
        "/belief": lambda page: values_in([page]),
    }[path]
    asked = {"subject": "Agency", "after": "head"} | ({"predicate": "lists"} if path == "/belief" else {})
    with stack.http(hub) as http:
        still = [each for page in pages(http, path, limit=70, **asked) for each in parts(page)]
        moving = []
        for number, page in enumerate(pages(http, path, limit=70, **asked)):
            moving += parts(page)
            added = state(hub, "crm", "Agency", "lists", f"House {path} {number}")
            hub.retract(added, "never listed")
    assert moving == still
    assert len(set(still)) == len(still) == {"/graph": DEALS + 150, "/entity": 151, "/belief": 150}[path]


def test_replies_are_whole_unless_a_page_is_asked_for_and_say_when_they_are_cut(hub):
    entity = hub.entity("Agency")
    assert (sum(len(each.values) for each in entity.beliefs), entity.next) == (151, None)
    assert hub.entity("Agency", limit=151).next is None and hub.entity("Agency", limit=150).next
    around = hub.graph("Agency")
    assert (len(around.entities), around.truncated) == (graph.MAX_ENTITIES, True)
    with refused(422, "`depth` must be 1"):
        hub.graph("Agency", depth=2, limit=5)


def test_a_path_through_a_hub_is_found_whichever_edges_the_hub_lists_first(hub):
    for deal in ("Deal 0", f"Deal {DEALS - 1}"):
        found = hub.path(deal, "Flat 149")
        assert [each.name for each in found.entities] == [deal, "Agency", "Flat 149"]
        assert [edge.predicate for edge in found.edges] == ["agent", "lists"]
    assert hub.path("Deal 0", "Deal 1", depth=1).edges == []


def test_many_senders_give_bounded_pages_and_by_value_a_linear_reply(cortex, http):
    cortex.declare_predicate("price", "one")
    start = date(2026, 1, 1)
    claim = {"subject": "Flat", "predicate": "price"}
    cortex.send_many(
        [
            {"origin": f"s{n}", "claims": [{**claim, "value": str(n), "valid_from": start + timedelta(n)}]}
            for n in range(80)
        ]
    )
    sizes = [
        [len(each["values"]) for each in page["items"]]
        for page in pages(http, "/timeline", after="head", **claim)
    ]
    assert [size for page in sizes for size in page] == list(range(1, 81))
    assert len(sizes) == 2 and max(map(sum, sizes)) <= timelines.MOST_CLAIMS
    apart = [(each.status, each.values[0].value) for each in cortex.timeline("Flat", "price", by_value=True)]
    assert apart[0] == ("held", "0")
    assert sorted(apart[1:]) == sorted(("disputed", str(n)) for n in range(80))


def test_a_name_in_another_order_is_suggested_first_among_many_similar_ones(cortex, http):
    names = [
        f"Иванов {first} {last}"
        for first in ("Иван", "Игорь", "Илья", "Иосиф")
        for last in ("Петрович", "Павлович", "Сергеевич", "Семёнович", "Львович")
    ]
    cortex.send(claims=[{"subject": name, "predicate": "role", "value": "tenant"} for name in names])
    twin = cortex.send(claims=[{"subject": "Илья Павлович Иванов", "predicate": "role", "value": "buyer"}])
    whole = [[entity.name for entity in each.entities] for each in cortex.suggestions()]
    assert whole[0] == ["Иванов Илья Павлович", "Илья Павлович Иванов"]
    paged = [
        [entity["name"] for entity in each["entities"]]
        for page in pages(http, "/suggestions", limit=7)
        for each in page["items"]
    ]
    assert paged == whole and len(whole) > 7
    cortex.erase(twin.id, "asked to")
    assert not any(
        "Илья Павлович Иванов" in str(each) or "(erased)" in str(each) for each in cortex.suggestions()
    )
