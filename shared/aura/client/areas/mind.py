"""Ticks and working state."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Unpack

from aura.client.calls import (
    Call,
    Calls,
    Listing,
    Times,
    given,
    listing,
    part,
    request,
)
from aura.domain import answers
from aura.domain.answers import Written


class Mind(Calls):
    @request
    def view(self, *, budget: int | None = None, **times: Unpack[Times]) -> Call[answers.View]:
        return self._read(answers.View, "/view", budget=budget, **times)

    @request
    def commit_tick(
        self, view: str, proposals: Sequence[Mapping[str, object]], *, model: str | None = None
    ) -> Call[answers.TickResult]:
        body = given(view=view, proposals=list(proposals), model=model)
        return self._write(answers.TickResult, "POST", "/ticks", body)

    @request
    def tick(self, id: str, **times: Unpack[Times]) -> Call[answers.InspectedTick]:
        return self._read(answers.InspectedTick, f"/ticks/{part(id)}", **times)

    @listing
    def ticks(self, *, latest_first: bool = False, **times: Unpack[Times]) -> Listing[answers.Tick]:
        return self._list(answers.Tick, "/ticks", latest_first=latest_first, **times)

    @listing
    def items(
        self, *, kind: str | None = None, state: str | None = None, **times: Unpack[Times]
    ) -> Listing[answers.Item]:
        return self._list(answers.Item, "/items", kind=kind, state=state, **times)

    @request
    def item(self, id: str, **times: Unpack[Times]) -> Call[answers.Item]:
        return self._read(answers.Item, f"/items/{part(id)}", **times)

    @request
    def state(self, **times: Unpack[Times]) -> Call[answers.WorkingState]:
        return self._read(answers.WorkingState, "/state", **times)

    @request
    def state_change(self, since: str | date | int, **times: Unpack[Times]) -> Call[answers.StateChange]:
        return self._read(answers.StateChange, "/state/diff", since=since, **times)

    @listing
    def due(
        self, *, kind: str | None = None, until: str | date | None = None, **times: Unpack[Times]
    ) -> Listing[answers.Item]:
        return self._list(answers.Item, "/due", kind=kind, until=until, **times)

    @listing
    def calibration(self, **times: Unpack[Times]) -> Listing[answers.Calibration]:
        return self._list(answers.Calibration, "/calibration", **times)

    @listing
    def experience(self, **times: Unpack[Times]) -> Listing[answers.Experience]:
        return self._list(answers.Experience, "/experience", limit=20, **times)

    @request
    def add_item(self, /, kind: str, text: str, **fields: object) -> Call[Written]:
        return self._post("/items", kind=kind, text=text, **given(**fields))

    @request
    def close_item(
        self, item: str, reason: str, *, outcome: str | None = None, premises: Sequence[str] = ()
    ) -> Call[Written]:
        return self._post(
            f"/items/{part(item)}/close", reason=reason, outcome=outcome, premises=list(premises)
        )

    @request
    def accept(self, item: str) -> Call[Written]:
        return self._post(f"/items/{part(item)}/accept")

    @request
    def reflect(self) -> Call[Written]:
        return self._post("/reflect")
