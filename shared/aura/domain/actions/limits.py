"""How many actions, and how much in all, a cortex may have in a period."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Self

from pydantic import Field, model_validator

from aura.domain.aggregate import LogAggregate
from aura.domain.inputs import Input, Name
from aura.errors import Invalid
from aura.language.numbers import EXACT, decimal_text, parse_number


class Limit(Input):
    period_seconds: float = Field(gt=0, le=366 * 86_400)
    operations: list[Name] = []  # none named means all
    max_actions: int | None = Field(default=None, ge=0)
    argument: Name | None = None
    max_total: Decimal | None = Field(default=None, ge=0, max_digits=40)

    @model_validator(mode="after")
    def _bounds_something(self) -> Self:
        if (self.argument is None) != (self.max_total is None):
            raise ValueError("argument and max_total go together")
        if self.max_actions is None and self.max_total is None:
            raise ValueError("a limit needs max_actions, or argument and max_total")
        return self

    def covers(self, operation: str) -> bool:
        return not self.operations or operation in self.operations

    def passed_by(
        self, arguments: Mapping[str, Any], others: Sequence[Mapping[str, Any] | None]
    ) -> str | None:
        """Why one more action does not fit beside the period's others, if it does not."""
        period = f"in {self.period_seconds:.10g} s"
        if self.max_actions is not None and len(others) >= self.max_actions:
            return f"the limit of {self.max_actions} actions {period} is reached"
        if self.argument is None or self.max_total is None:
            return None
        total = _amount(arguments.get(self.argument))
        if total is None:
            return f"a limit adds up `{self.argument}`, which must be a number, and not negative"
        for other in others:
            total = EXACT.add(total, _amount((other or {}).get(self.argument)) or 0)
        if total > self.max_total:
            return f"it would pass the limit of {decimal_text(self.max_total)} on `{self.argument}` {period}"
        return None


def _amount(raw: object) -> Decimal | None:
    """Only what every receiver reads alike: a JSON number, or its digits in a string."""
    if isinstance(raw, bool) or not isinstance(raw, int | float | str):
        return None
    if isinstance(raw, str) and not (raw.isascii() and raw.replace(".", "", 1).isdigit()):
        return None
    try:
        number = parse_number(raw)
    except Invalid:
        return None
    return number if number >= 0 else None


class Allowance(LogAggregate):
    """Has no state of its own. Its subject's guard is what lets only one replica take the last of a limit."""
