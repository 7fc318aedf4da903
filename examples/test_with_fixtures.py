"""Your own test, on a real stack with a scripted model: pytest examples/test_with_fixtures.py"""


def test_a_letter_becomes_a_belief(aura_cortex, aura_model):
    aura_model.when("The rent", claims=[{"subject": "Lease 9", "predicate": "rent", "value": "1,850 EUR"}])
    aura_cortex.declare_predicate("rent", "one", type="money")
    sent = aura_cortex.send(origin="contract", text="The rent under Lease 9 is 1,850 EUR.")
    for commit in aura_cortex.subscribe(since=sent.position):
        if any(event.name == "tick.committed" for event in commit.events):
            break
    assert aura_cortex.belief("Lease 9", "rent").values[0].value == {"amount": "1850", "currency": "EUR"}
