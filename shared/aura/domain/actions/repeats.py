"""When a model may not propose an action that it has proposed before."""

from collections.abc import Iterable
from typing import NamedTuple

from aura.domain.actions.states import UNFINISHED
from aura.errors import Conflict


class Twin(NamedTuple):
    """An earlier action with the same operation and arguments."""

    step: str  # its latest
    outcome_in_view: bool


def refuse_a_repeat(twins: Iterable[Twin]) -> None:
    """An outcome wakes the model, which must not answer it by doing the same thing again."""
    for twin in twins:
        if twin.step in (*UNFINISHED, "approved", "unknown") or twin.outcome_in_view:
            raise Conflict(f"the same action is already {twin.step}")
