import re

import httpx
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from tests.harness.phrases import state

EXAMPLES = 6  # for each operation, valid and invalid


def test_no_generated_request_gets_a_500(stack, cortex):
    claim = state(cortex, "crm", "Lease 9", "rent", "100")
    cortex.configure(daily_ticks=0)
    document = httpx.get(f"{stack.url}/openapi.json", trust_env=False).json()
    answered, faults = set(), []
    for found in schemathesis.openapi.from_dict(document).get_all_operations():
        operation = found.ok()
        for mode in GenerationMode:

            @settings(
                max_examples=EXAMPLES,
                derandomize=True,
                deadline=None,
                database=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.as_strategy(generation_mode=mode))
            def send(case):
                if "cortex" in (case.path_parameters or {}):
                    case.path_parameters["cortex"] = cortex.name
                query = case.query if isinstance(case.query, dict) else {}
                query.pop("wait", None)
                if len(str(query)) % 2:  # half get past the lookups, to the code behind them
                    for name in ("after", "known_at", "valid_at", "cursor"):
                        query.pop(name, None)
                    query |= {"subject": "Lease 9"} if "subject" in query else {}
                    if "id" in (case.path_parameters or {}):
                        case.path_parameters["id"] = claim
                response = case.call(stack.url, headers={"Authorization": f"Bearer {stack.root.admin_token}"})
                answered.add((case.operation.label, response.status_code))
                if response.status_code >= 500:
                    faults.append((case.operation.label, case.path_parameters, case.query, case.body))

            try:
                send()
            except BaseException as error:  # some operations have nothing to get wrong
                if mode is GenerationMode.POSITIVE or type(error).__name__ not in (
                    "SkipTest",
                    "Unsatisfiable",
                ):
                    raise
    assert not faults
    assert len({label for label, _ in answered}) == sum(map(len, document["paths"].values()))
    assert len({label for label, status in answered if status == 200}) > 30


def test_each_route_refuses_an_unknown_query_parameter_and_names_those_it_takes(stack, cortex, http):
    document = http.get(f"{stack.url}/openapi.json").json()
    operations = [
        (method, stack.url + re.sub(r"{\w+}", cortex.name, path), operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        if "security" in operation
    ]
    assert len(operations) > 50
    for method, url, operation in operations:
        taken = sorted(each["name"] for each in operation.get("parameters", []) if each["in"] == "query")
        reply = http.request(method, url, params={"after": "head", "knownat": "2026-01-01"})
        assert (reply.status_code, reply.json()["detail"]) == (
            422,
            f"unknown query parameter 'knownat'; this route takes {', '.join(taken) or 'none'}",
        ), url
