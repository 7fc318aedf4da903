"""Actions."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from aura import api
from aura.api import Written
from aura.client.calls import (
    Call,
    Calls,
    Listing,
    Times,
    items,
    listing,
    part,
    request,
)


class Actions(Calls):
    @request
    def propose(
        self, operation: str, arguments: Mapping[str, object], reason: str, *, premises: Sequence[str] = ()
    ) -> Call[Written]:
        return self._post(
            "/actions", operation=operation, arguments=dict(arguments), reason=reason, premises=list(premises)
        )

    @request
    def action(self, id: str, **times: Unpack[Times]) -> Call[api.Action]:
        return self._read(api.Action, f"/actions/{part(id)}", **times)

    @listing
    def actions(
        self,
        *,
        state: str | None = None,
        operation: str | None = None,
        q: str | None = None,
        latest_first: bool = False,
        **times: Unpack[Times],
    ) -> Listing[api.Action]:
        return self._list(
            api.Action, "/actions", state=state, operation=operation, q=q, latest_first=latest_first, **times
        )

    @request
    def approve(self, action: str, digest: str) -> Call[Written]:
        return self._post(f"/actions/{part(action)}/approve", digest=digest)

    @request
    def reject(self, action: str, reason: str) -> Call[Written]:
        return self._post(f"/actions/{part(action)}/reject", reason=reason)

    @request
    def revise(self, action: str, arguments: Mapping[str, object], reason: str) -> Call[Written]:
        """Reject it, and propose the same operation with these arguments."""
        return self._post(f"/actions/{part(action)}/revise", arguments=dict(arguments), reason=reason)

    @request
    def settle(self, action: str, outcome: str, reason: str) -> Call[Written]:
        return self._post(f"/actions/{part(action)}/settle", outcome=outcome, reason=reason)

    @request
    def pause(self, reason: str) -> Call[Written]:
        return self._post("/pause", reason=reason)

    @request
    def resume(self) -> Call[Written]:
        return self._post("/resume")

    @request
    def set_limits(self, limits: Sequence[Mapping[str, object]]) -> Call[Written]:
        return self._put("/limits", limits=list(limits))

    @request
    def test_policy(self, cedar: str, *, last: int | None = None) -> Call[list[api.Trial]]:
        return Call("POST", f"{self._path}/policy/test", items(api.Trial), {"cedar": cedar}, {"last": last})
