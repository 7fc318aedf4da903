"""A person's decisions."""

from collections.abc import Sequence

from aura.api import Written
from aura.client.calls import (
    Call,
    Calls,
    part,
    request,
)


class Decisions(Calls):
    @request
    def retract(self, claim: str, reason: str) -> Call[Written]:
        return self._post(f"/claims/{part(claim)}/retract", reason=reason)

    @request
    def reinstate(self, claim: str, reason: str) -> Call[Written]:
        """Undo a retraction."""
        return self._post(f"/claims/{part(claim)}/reinstate", reason=reason)

    @request
    def confirm(self, claim: str, reason: str | None = None) -> Call[Written]:
        return self._post(f"/claims/{part(claim)}/confirm", reason=reason)

    @request
    def dismiss_refusal(self, refusal: str) -> Call[Written]:
        return self._post(f"/refusals/{part(refusal)}/dismiss")

    @request
    def correct(self, claim: str, value: object, reason: str) -> Call[Written]:
        return self._post(f"/claims/{part(claim)}/correct", value=value, reason=reason)

    @request
    def report(self, claims: Sequence[str], reason: str) -> Call[Written]:
        return self._post("/contradictions", claims=list(claims), reason=reason)

    @request
    def resolve(
        self, contradiction: str, claim: str, reason: str, *, sides: Sequence[str] | None = None
    ) -> Call[Written]:
        return self._post(
            f"/contradictions/{part(contradiction)}/resolve",
            claim=claim,
            reason=reason,
            sides=sides and list(sides),
        )

    @request
    def merge(self, entities: Sequence[str], reason: str) -> Call[Written]:
        return self._post("/merges", entities=list(entities), reason=reason)

    @request
    def unmerge(self, merge: str, reason: str) -> Call[Written]:
        return self._post(f"/merges/{part(merge)}/undo", reason=reason)
