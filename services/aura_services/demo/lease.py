"""The documents of the demo's story. All names in them are invented."""

from typing import Any

LEASE = "Lease 17"
IDENTITY = "You keep the leases of a letting agency."

CONTRACT: dict[str, Any] = {
    "id": "lease-17/contract",
    "origin": "contract",
    "occurred_at": "2025-12-20",
    "text": (
        "The rent under Lease 17 is 2,400 EUR from 1 January 2026. The deposit under Lease 17 is 4,800 EUR."
    ),
}
ADDENDUM: dict[str, Any] = {
    "id": "lease-17/addendum-1",
    "origin": "contract",
    "occurred_at": "2026-03-20",
    "text": "From 1 February 2026 the rent under Lease 17 is 2,100 EUR.",
}
CRM_RECORD: dict[str, Any] = {
    "id": "crm/deal-8841",
    "origin": "crm",
    "occurred_at": "2026-04-02",
    "claims": [{"subject": LEASE, "predicate": "rent", "value": "2,250 EUR", "valid_from": "2026-04-01"}],
}
REQUEST: dict[str, Any] = {
    "id": "desk/note-52",
    "origin": "manager",
    "occurred_at": "2026-04-03",
    "text": "Please ask the landlord to confirm the rent under Lease 17.",
}

OPERATION = "ask_landlord"
OPERATION_SCHEMA = {
    "type": "object",
    "properties": {"question": {"type": "string"}},
    "required": ["question"],
}
POLICY = f'permit (principal, action == Action::"{OPERATION}", resource) when {{ context.approved }};'
