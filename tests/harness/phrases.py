"""What tests keep saying."""

import time
from contextlib import contextmanager

import pytest

from aura import CortexError


def eventually(condition, seconds=60, pause_seconds=None):
    """By default it asks ever less often, since asking takes the cores from the work awaited."""
    start = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "the condition never came true"
        time.sleep(pause_seconds or min(0.03 + waited / 10, 0.3))
    return found


@contextmanager
def refused(status, cause):
    with pytest.raises(CortexError, match=cause) as caught:
        yield caught
    assert caught.value.status == status


def state(cortex, origin, subject, predicate, value, said=None, **claim):
    """One signal with one claim. Returns the claim's id."""
    claims = [{"subject": subject, "predicate": predicate, "value": value, **claim}]
    return cortex.send(origin=origin, occurred_at=said, claims=claims).claims[0]


def believed(cortex, subject, predicate, **times):
    belief = cortex.belief(subject, predicate, **times)
    return belief.status, [side.value for side in belief.values]


def read(cortex, text, status="interpreted", **signal):
    """Send a text, and wait until the model has dealt with it."""
    receipt = cortex.send(text=text, **signal)
    eventually(lambda: cortex.signal(receipt.id).status == status)
    return cortex.signal(receipt.id)


def reaches(cortex, action, wanted):
    eventually(lambda: cortex.action(action).state == wanted)
    return cortex.action(action)


def pointed(sentence, subject, predicate, value, **rest):
    """A claim as a model words it."""
    return {
        "sentence": sentence,
        "subject": subject,
        "predicate": predicate,
        "value": value,
        "from": None,
        "until": None,
        "mode": "stated",
    } | rest


def everything(cortex, **times):
    """All that a cortex answers, for comparing before and after."""
    times = {"valid_at": "2026-06-15", "after": "head", **times}
    anytime = {**times, "valid_at": None}
    entities = [cortex.entity(each.id, **times) for each in cortex.entities(**times)]
    for entity in entities:
        for belief in entity.beliefs:
            belief.position = 0  # a seal moves it
    timelines = [
        list(cortex.timeline(each.id, belief.predicate, **anytime))
        for each in entities
        for belief in each.beliefs
    ]
    lists = [
        cortex.contradictions,
        cortex.changes,
        cortex.signals,
        cortex.ticks,
        cortex.items,
        cortex.actions,
    ]
    return [entities, timelines, *(list(each(**anytime)) for each in lists)]


def say(cortex, *signals):
    """Store signals that no model reads. Their ids are their places, unless they have their own."""
    cortex.send_many([{"id": str(number), "interpret": False, **each} for number, each in enumerate(signals)])


def found(cortex, query, **options):
    return [hit.signal for hit in cortex.search(query, **options).items]


def pages(http, path, **query):
    while True:
        page = http.get(path, params=query).raise_for_status().json()
        yield page
        if not page["next"]:
            return
        query["cursor"] = page["next"]
