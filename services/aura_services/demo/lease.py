"""The documents of the demo's story. All names in them are invented."""

from importlib.resources import files
from typing import Any

LEASE = "Lease 17"
IDENTITY = "You keep the leases of a letting agency."


def _document(name: str) -> dict[str, Any]:
    """Each is its own origin and has no time, as a file would: its text says what it is, and of when."""
    return {"id": name, "origin": name, "text": files(__package__).joinpath(f"{name}.md").read_text("utf-8")}


CONTRACT, ADDENDUM = _document("lease"), _document("addendum")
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
