"""A few leases, for tests of the register and of what is owed."""

LEASES = {
    "Lease 1": {"tenant": "Acme Ltd", "rent": "100.10 EUR", "end_date": "2027-02-28", "area": 40},
    "Lease 2": {"tenant": "Acme Ltd", "rent": "200.20 EUR", "end_date": "2027-03-31", "area": 9},
    "Lease 3": {"tenant": "Acme Ltd", "rent": "5000 RUB", "end_date": "2028-01-31"},
    "Lease 4": {"tenant": "Birch Ltd", "rent": "400 EUR", "end_date": "2027-01-01"},
    "Lease 5": {"tenant": "Birch Ltd", "end_date": "2026-12-31"},
}


def money(amount, currency="EUR"):
    return {"amount": str(amount), "currency": currency}


def with_leases(cortex):
    """The rent of Lease 4 is disputed from June 2026, and that of Lease 5 is unknown."""
    cortex.load_predicates("contracts")
    said = [("contract", name, terms, "2026-01-01") for name, terms in LEASES.items()]
    for origin, name, terms, start in [*said, ("crm", "Lease 4", {"rent": "450 EUR"}, "2026-06-01")]:
        claims = [
            {"subject": name, "predicate": key, "value": each, "valid_from": start}
            for key, each in terms.items()
        ]
        cortex.send(id=f"{origin}/{name}", origin=origin, occurred_at="2026-01-01", claims=claims)
    return cortex
