"""The audit, and the installation that the cortex is in."""

from collections.abc import Sequence
from typing import Unpack

from aura import api
from aura.api import Written
from aura.client.calls import (
    Call,
    Calls,
    Times,
    given,
    items,
    one,
    part,
    request,
)


class Installation(Calls):
    @request
    def audit(
        self, *, since: int | None = None, commits: int | None = None, **times: Unpack[Times]
    ) -> Call[list[api.AuditEntry]]:
        """The events of the commits after a position or, with none, of the latest ones."""
        return self._get(items(api.AuditEntry), "/audit", since=since, commits=commits, **times)

    @request
    def status(self) -> Call[api.Status]:
        return Call("GET", "/v1/status", one(api.Status), seconds=5)

    @request
    def create_token(
        self,
        role: str,
        *,
        cortexes: Sequence[str] | None = None,
        origins: Sequence[str] | None = None,
        name: str | None = None,
        expires_in_seconds: float | None = None,
    ) -> Call[api.Token]:
        """For this cortex alone, unless `cortexes` names others, or '*'."""
        body = given(
            role=role,
            cortexes=list(cortexes or [self.name]),
            origins=origins,
            name=name,
            expires_in_seconds=expires_in_seconds,
        )
        return Call("POST", "/v1/tokens", one(api.Token), body)

    @request
    def tokens(self) -> Call[list[api.Token]]:
        return Call("GET", "/v1/tokens", items(api.Token))

    @request
    def revoke_token(self, id: str) -> Call[Written]:
        return Call("DELETE", f"/v1/tokens/{part(id)}", one(Written))

    @request
    def whoami(self) -> Call[api.Holder]:
        """The token's name and role, and the cortexes that it reaches."""
        return Call("GET", "/v1/me", one(api.Holder))
