"""The register, what is due, and payments."""

from datetime import date, datetime
from typing import Any, Literal

from aura.api.base import Answer, Written
from aura.api.knowledge import Claim, EntityName, Side


class Cell(Answer):
    status: Literal["held", "disputed", "unknown"] = "unknown"
    values: list[Side] = []
    denied: list[Side] = []
    unconfirmed: bool = False  # one of its values rests only on readings that no person has confirmed


class Row(Answer):
    subject: str
    entity: str
    cells: dict[str, Cell]


class Group(Answer):
    key: Any
    key_status: Literal["held", "disputed", "unknown"] = "held"  # the last two have no key
    entity: str | None = None
    count: int
    sums: dict[str, list[Any]] = {}  # a number, or money for each currency
    disputed: int = 0  # rows left out of a sum
    unknown: int = 0  # likewise
    unconfirmed: int = 0  # rows that are in a sum, though no person has confirmed them
    doubtful: int = 0  # rows that meet a condition by only one side of a dispute


class RegisterColumn(Answer):
    name: str
    type: str


class Register(Answer):
    items: list[Row] | list[Group]
    next: str | None = None
    total: int
    columns: list[RegisterColumn]
    valid_at: datetime
    known_at: datetime
    position: int


class Query(Answer):
    """What `ask` ran. The fields are parameters of the route that `source` names."""

    source: Literal["register", "due", "changes", "contradictions"]
    columns: list[str] = []
    where: list[str] = []
    order_by: list[str] = []
    group_by: str | None = None
    sum: list[str] = []
    valid_at: date | None = None
    since: date | None = None
    until: date | None = None
    unpaid: bool = False


class SavedView(Answer):
    """A question to the register, under a name."""

    name: str
    columns: list[str] = []
    where: list[str] = []
    order_by: list[str] = []
    group_by: str | None = None
    sum: list[str] = []
    saved_by: str


class Tracked(Written):
    tracked: int = 0
    no_payment_day: list[str] = []  # the contracts left out, since nothing says when their rent is due


class UntiedPayment(Answer):
    id: str
    claim: Claim
    purpose: str
    candidates: list[EntityName]  # the known contracts that its purpose names


class Feed(Answer):
    url: str
