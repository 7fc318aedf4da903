"""The audit, and the installation that the cortex is in."""

from collections.abc import Sequence
from typing import Unpack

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
from aura.domain import answers
from aura.domain.answers import Written


class Installation(Calls):
    @request
    def audit(
        self, *, since: int | None = None, commits: int | None = None, **times: Unpack[Times]
    ) -> Call[list[answers.AuditEntry]]:
        """The events of the commits after a position or, with none, of the latest ones."""
        return self._get(items(answers.AuditEntry), "/audit", since=since, commits=commits, **times)

    @request
    def status(self) -> Call[answers.Status]:
        return Call("GET", "/v1/status", one(answers.Status), seconds=5)

    @request
    def create_token(
        self,
        role: str,
        *,
        cortexes: Sequence[str] | None = None,
        origins: Sequence[str] | None = None,
        name: str | None = None,
    ) -> Call[answers.Token]:
        """For this cortex alone, unless `cortexes` names others, or '*'."""
        body = given(role=role, cortexes=list(cortexes or [self.name]), origins=origins, name=name)
        return Call("POST", "/v1/tokens", one(answers.Token), body)

    @request
    def tokens(self) -> Call[list[answers.Token]]:
        return Call("GET", "/v1/tokens", items(answers.Token))

    @request
    def revoke_token(self, id: str) -> Call[Written]:
        return Call("DELETE", f"/v1/tokens/{part(id)}", one(Written))

    @request
    def whoami(self) -> Call[answers.Holder]:
        """The token's name and role, and the cortexes that it reaches."""
        return Call("GET", "/v1/me", one(answers.Holder))
