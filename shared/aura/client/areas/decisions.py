"""A person's decisions."""

from collections.abc import Sequence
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
    def correct_dates(
        self,
        claim: str,
        reason: str,
        *,
        valid_from: str | date | None = None,
        valid_to: str | date | None = None,
        open_ended: bool = False,
        value: object = None,
    ) -> Call[Written]:
        """What is left out stays as it is. `open_ended` takes the end away."""
        changes = given(valid_from=valid_from, valid_to=valid_to, value=value)
        end = {"valid_to": None} if open_ended else {}
        return self._post(f"/claims/{part(claim)}/correct", reason=reason, **end | changes)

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

    @request
    def distinguish(self, first: str, second: str, reason: str) -> Call[Written]:
        """Record that two entities only look alike, so that no merge of them is suggested again."""
        return self._post("/distinctions", entities=[first, second], reason=reason)

    @listing
    def name_decisions(self, **times: Unpack[Times]) -> Listing[api.NameDecision]:
        return self._list(api.NameDecision, "/name-decisions", **times)

    @request
    def overview(self, **times: Unpack[Times]) -> Call[api.Overview]:
        """How much waits for a person."""
        return self._read(api.Overview, "/overview", **times)

    @listing
    def documents(
        self,
        *,
        unchecked: bool = False,
        file: str | None = None,
        name: str | None = None,
        **times: Unpack[Times],
    ) -> Listing[api.DocumentSummary]:
        return self._list(
            api.DocumentSummary, "/documents", unchecked=unchecked, file=file, name=name, **times
        )

    @request
    def review(
        self, signal: str, *, limit: int | None = None, cursor: str | None = None, **times: Unpack[Times]
    ) -> Call[api.Review]:
        """A text, with one page of its facts. Its `next` is the following `cursor`."""
        return self._read(api.Review, f"/documents/{part(signal)}", limit=limit, cursor=cursor, **times)

    @request
    def add_fact(
        self,
        signal: str,
        quote: str,
        predicate: str,
        value: object,
        *,
        subject: object = None,
        start: int | None = None,
        valid_from: str | date | None = None,
        valid_to: str | date | None = None,
    ) -> Call[Written]:
        """What a quote from that text says. `start` tells it from the same words earlier on."""
        optional = given(subject=subject, start=start, valid_from=valid_from, valid_to=valid_to)
        return self._post(
            f"/documents/{part(signal)}/facts", quote=quote, predicate=predicate, value=value, **optional
        )
