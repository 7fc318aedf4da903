from aura.commands.tuning import LEAST_EXAMPLES, LEAST_TO_NOTICE
from tests.harness.phrases import found, refused, say, state


def mark_topics(cortex, numbers, useful):
    """Each topic has a text that matches better and one that matters more. The `useful` one is marked."""
    for number in numbers:
        say(
            cortex,
            {"id": f"matching{number}", "text": f"t{number} t{number}", "importance": 0.4},
            {"id": f"important{number}", "text": f"t{number} noted", "importance": 0.6},
        )
    for number in numbers:
        hits = {hit.signal: hit.id for hit in cortex.search(f"t{number}").items}
        cortex.mark(f"t{number}", hits[f"{useful}{number}"])


def test_too_few_examples_or_no_gain_propose_nothing(cortex):
    mark_topics(cortex, range(LEAST_EXAMPLES - 1), "matching")
    report = cortex.tune()
    assert (report.verdict, report.examples) == ("too_little_history", LEAST_EXAMPLES - 1)
    mark_topics(cortex, [99], "matching")
    assert (cortex.tune().verdict, cortex.weights().proposed) == ("no_gain", {})
    with refused(409, "nothing to roll back"):
        cortex.roll_back_weights("why not")
    with refused(404, "no weights"):
        cortex.approve_weights("wgt_unknown")


def test_weights_that_suit_only_the_earlier_history_are_not_proposed(cortex):
    mark_topics(cortex, range(14), "important")
    mark_topics(cortex, range(14, 20), "matching")
    report = cortex.tune()
    assert (report.verdict, report.held_out, report.quality_in_force) == ("no_gain", 6, 1)
    assert report.quality_fitted < 1


def test_weights_apply_once_approved_and_are_rolled_back_when_they_degrade(stack, cortex):
    mark_topics(cortex, range(LEAST_EXAMPLES), "important")
    built_in, report, rival = cortex.weights().weights, cortex.tune(), cortex.tune()
    assert (report.verdict, report.quality_in_force, report.quality_fitted) == ("proposed", 0.5, 1)
    assert (found(cortex, "t0")[0], cortex.weights().proposed[report.id]) == ("matching0", report.weights)
    with refused(403, "token"):
        stack.acting_as(cortex, "agent").approve_weights(report.id)

    cortex.approve_weights(report.id)
    assert (found(cortex, "t0")[0], cortex.weights().id) == ("important0", report.id)
    assert found(cortex, "t0", known_at=report.position)[0] == "matching0"
    assert not cortex.tune().degraded
    with refused(409, "tune again"):
        cortex.approve_weights(rival.id)

    mark_topics(cortex, range(100, 100 + LEAST_TO_NOTICE), "matching")
    assert cortex.tune().degraded
    assert "--rollback" in stack.cli("tune", cortex=cortex).stdout
    cortex.roll_back_weights("worse")
    assert (found(cortex, "t0")[0], cortex.weights().weights) == ("matching0", built_in)
    assert not cortex.tune().degraded


def test_a_claim_that_a_tick_cited_is_an_example(stack):
    cortex = stack.cortex(daily_ticks=0)
    claim = state(cortex, "crm", "Veresk", "debt", "900")
    cortex.send(text="Does Veresk owe us anything?")
    assert cortex.tune().examples == 0
    goal = {"kind": "goal", "text": "Collect the debt", "premises": [claim]}
    assert cortex.commit_tick(cortex.view().view, [goal]).accepted
    assert cortex.tune().examples == 1
