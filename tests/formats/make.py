"""Makes the store for a new format, once: python -m tests.formats.make. Its secrets guard nothing."""

import json
import tempfile
from pathlib import Path

from aura import Cortex
from aura.log.envelope import FORMAT
from aura.testing import ScriptedModel
from tests.harness.installation import installed
from tests.harness.peers import Receiver, serving
from tests.harness.phrases import eventually, reaches, read, state
from tests.harness.servers import PROJECT

LISTS = ("signals", "entities", "contradictions", "changes", "items", "actions", "ticks", "files")


def live(stack, cortex, model, url):
    """Returns the action and some positions worth asking about."""
    cortex.configure(timezone="Europe/Moscow", identity="An invented agency.")
    agency = PROJECT / "examples" / "agency"
    stack.cli("ingest", agency, "--no-interpret", cortex=cortex)
    cortex.declare_operation("notify", adapter="webhook", url=url)
    cortex.set_policy("permit (principal, action, resource) when { context.approved };")
    cortex.set_limits([{"period_seconds": 3600, "max_actions": 5}])
    early = cortex.position
    dispute = next(cortex.contradictions(state="open"))
    cortex.resolve(dispute.id, dispute.claims[0], "Checked with the contract.")
    claims = [{"subject": "Lease 9", "predicate": "rent", "value": "1,850 EUR"}]
    model.when("The rent", claims=claims, items=[{"kind": "goal", "text": "Renew Lease 9."}])
    (rent,) = read(cortex, "The rent under Lease 9 is 1,850 EUR.", occurred_at="2026-03-01").claims
    action = reaches(
        cortex, cortex.propose("notify", {"text": "Due."}, "Due.", premises=[rent]).id, "awaiting_approval"
    )
    stack.acting_as(cortex, "operator").approve(action.id, action.digest)
    reaches(cortex, action.id, "succeeded")
    cortex.retract(state(cortex, "crm", "Lease 9", "floor", "2", "2026-01-01"), "A slip.")
    cortex.send(
        claims=[{"subject": name, "predicate": "city", "value": "Tver"} for name in ("Gone", "Oak", "Дуб")]
    )
    cortex.merge(["Oak", "Дуб"], "One firm.")
    cortex.erase_entity("Gone", "Asked.")
    cortex.erase(cortex.send(text="Sent by mistake.", interpret=False).id, "Asked.")
    eventually(lambda: not any(cortex.status().backlog.values()))
    return action.id, [early, cortex.audit(after="head")[-1].position]


def main():
    (target := Path(__file__).with_name(str(FORMAT))).mkdir()
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        serving(Receiver().answer) as url,
        installed(Path(folder), AURA_MODEL="scripted", AURA_MODEL_URL=model.url) as stack,
    ):
        cortex = Cortex("agency", url=stack.url, token=stack.root.admin_token)
        action, positions = live(stack, cortex, model, url)
        rent = {"subject": "Договор 41/26", "predicate": "rent"}
        asked = [(f"/{each}", {}, positions[1]) for each in (*LISTS, f"why/{action}")]
        asked += [(path, rent, position) for path in ("/belief", "/timeline") for position in positions]
        answers = []
        for path, query, position in asked:
            query = {**query, "known_at": position, "valid_at": "2026-04-15"}
            answer = stack.http(cortex).get(path, params=query).raise_for_status().json()
            answers.append(json.dumps({"path": path, "query": query, "answer": answer}, ensure_ascii=False))
        (target / "answers.json").write_text("[\n" + ",\n".join(answers) + "\n]\n")
        stack.cli("seal", target / "seals.json")
        stack.cli("backup", target / "store.tar", holder="provision")


if __name__ == "__main__":
    main()
