"""Runs actions over three adapters and two authorizers that die at named points,
and counts at the receiver.
"""

import random
from collections import Counter
from itertools import cycle

from tests.harness.installation import installed
from tests.harness.peers import Receiver, serving
from tests.harness.phrases import eventually

POINTS = {
    "authorizer": ["before_authorized", "after_reserved", "after_authorized"],
    "action-adapters": ["before_started", "after_started", "after_effect", "after_outcome"],
}
REPLICAS = {"authorizer": 2, "action-adapters": 3}
POLICY = (
    "permit (principal, action, "
    "resource) when { context.args.allowed || (context.args.ask && context.approved) };"
)


def run(folder, actions, seed, most_passes, seconds):
    """`keyed` goes to a receiver that honours keys, `plain` to one that does not.
    Raises if a promise is broken.
    """
    chance, kills, armed = random.Random(seed), Counter(), {}
    points = {service: cycle(each) for service, each in POINTS.items()}
    receiver = Receiver()
    with installed(folder, ["projector", "gateway"]) as stack, serving(receiver.answer) as url:
        cortex = stack.cortex()
        for name in ("keyed", "plain"):
            cortex.declare_operation(name, adapter="webhook", url=url, idempotent=name == "keyed")
        cortex.set_policy(POLICY)
        cortex.set_limits([{"period_seconds": 86_400, "max_actions": actions}])
        forbidden = set()
        for _ in range(actions):
            fate = chance.choices(["allowed", "ask", "denied"], [18, 1, 1])[0]
            action = cortex.propose(
                chance.choice(["keyed", "plain"]),
                {"allowed": fate == "allowed", "ask": fate == "ask"},
                "test",
            ).id
            if fate != "allowed":
                forbidden.add(action)

        def finished():
            alive = stack.supervisor.pids()
            for service, count in REPLICAS.items():
                for name in (f"{service}-{number}" for number in range(count)):
                    if name not in alive:
                        kills.update([armed[name]] if name in armed else [])
                        # Points that have not yet killed anybody come first, so that a short run meets them
                        # all.
                        fresh = [
                            each for each in POINTS[service] if not kills[each] and each not in armed.values()
                        ]
                        armed[name] = fresh[0] if fresh else next(points[service])
                        passes = chance.randint(1, most_passes if kills[armed[name]] else 3)
                        stack.supervisor.stop_child(name)
                        stack.start(service, name, wait=False, AURA_FAULT=f"{armed[name]}:{passes}")
            return not stack.sql(
                "SELECT 1 FROM aura.actions WHERE state IN ('proposed', 'authorized', 'started') LIMIT 1"
            )

        cortex.audit()
        eventually(finished, seconds, pause_seconds=0.3)
        found = list(cortex.actions(after="head"))
    received = Counter(key for key, _ in receiver.requests)
    assert len(found) == actions
    assert not forbidden & received.keys(), "an effect was unauthorized"
    for action in found:
        if action.id in forbidden:
            assert action.state in ("denied", "awaiting_approval")
        else:
            assert action.operation == "keyed" or received[action.id] <= 1, "an effect was doubled"
            assert (
                action.state in ("succeeded", "unknown")
                if received[action.id]
                else action.state in ("unknown", "failed")
            )
    assert received.keys() <= {action.id for action in found}, "a try came without its key"
    return {
        "kills": dict(kills),
        "states": dict(Counter(action.state for action in found)),
        "effects": len(received),
        "tried again with the same key": sum(count > 1 for count in received.values()),
        "missing, and shown as unknown or failed": sum(
            not received[each.id] for each in found if each.id not in forbidden
        ),
    }
