"""Ticks and working state."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Unpack

from aura import api
from aura.api import Written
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


class MindCalls(Calls):
    @request
    def view(self, *, budget: int | None = None, **times: Unpack[Times]) -> Call[api.View]:
        return self._read(api.View, "/view", budget=budget, **times)

    @request
    def commit_tick(
        self, view: str, proposals: Sequence[Mapping[str, object]], *, model: str | None = None
    ) -> Call[api.TickResult]:
        body = given(view=view, proposals=list(proposals), model=model)
        return self._write(api.TickResult, "POST", "/ticks", body)

    @request
    def tick(self, id: str, **times: Unpack[Times]) -> Call[api.InspectedTick]:
        return self._read(api.InspectedTick, f"/ticks/{part(id)}", **times)

    @listing
    def ticks(self, *, latest_first: bool = False, **times: Unpack[Times]) -> Listing[api.Tick]:
        return self._list(api.Tick, "/ticks", latest_first=latest_first, **times)

    @listing
    def items(
        self,
        *,
        kind: str | None = None,
        state: str | None = None,
        group: str | None = None,
        order: str | None = None,
        **times: Unpack[Times],
    ) -> Listing[api.Item]:
        return self._list(api.Item, "/items", kind=kind, state=state, group=group, order=order, **times)

    @request
    def item(self, id: str, **times: Unpack[Times]) -> Call[api.Item]:
        return self._read(api.Item, f"/items/{part(id)}", **times)

    @request
    def state(self, **times: Unpack[Times]) -> Call[api.WorkingState]:
        return self._read(api.WorkingState, "/state", **times)

    @request
    def state_change(self, since: str | date | int, **times: Unpack[Times]) -> Call[api.StateChange]:
        return self._read(api.StateChange, "/state/diff", since=since, **times)

    @listing
    def due(
        self,
        *,
        kind: str | None = None,
        until: str | date | None = None,
        since: str | date | None = None,
        subject: str | None = None,
        unpaid: bool = False,
        **times: Unpack[Times],
    ) -> Listing[api.Occurrence]:
        asked = given(kind=kind, until=until, since=since, subject=subject, unpaid=unpaid or None)
        return self._list(api.Occurrence, "/due", limit=1000, **asked, **times)

    @listing
    def due_by_month(
        self,
        *,
        until: str | date | None = None,
        since: str | date | None = None,
        subject: str | None = None,
        **times: Unpack[Times],
    ) -> Listing[api.DueMonth]:
        return self._list(api.DueMonth, "/due/months", until=until, since=since, subject=subject, **times)

    @listing
    def calibration(self, **times: Unpack[Times]) -> Listing[api.Calibration]:
        return self._list(api.Calibration, "/calibration", **times)

    @listing
    def experience(self, **times: Unpack[Times]) -> Listing[api.Experience]:
        return self._list(api.Experience, "/experience", limit=20, **times)

    @request
    def add_item(self, /, kind: str, text: str, **fields: object) -> Call[Written]:
        """An obligation's `from` can be given as `start`."""
        named = {"from" if name == "start" else name: value for name, value in fields.items()}
        return self._post("/items", kind=kind, text=text, **given(**named))

    @request
    def close_item(
        self, item: str, reason: str, *, outcome: str | None = None, premises: Sequence[str] = ()
    ) -> Call[Written]:
        return self._post(
            f"/items/{part(item)}/close", reason=reason, outcome=outcome, premises=list(premises)
        )

    @request
    def accept(self, item: str, *, start: str | date | None = None) -> Call[Written]:
        """`start` is the day from which a proposed obligation is counted."""
        return self._post(f"/items/{part(item)}/accept", **given(**{"from": start}))

    @request
    def reflect(self) -> Call[Written]:
        return self._post("/reflect")
