"""Reading knowledge, and searching it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Unpack

from aura import api
from aura.api import Written
from aura.client.calls import (
    THINKING_SECONDS,
    Call,
    Calls,
    Listing,
    Times,
    listing,
    part,
    request,
)


class KnowledgeCalls(Calls):
    @request
    def belief(
        self,
        subject: str,
        predicate: str,
        *,
        mode: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        **times: Unpack[Times],
    ) -> Call[api.Belief]:
        """With `limit`, a page of its values; `next` is then the `cursor` of the following page."""
        return self._read(
            api.Belief,
            "/belief",
            subject=subject,
            predicate=predicate,
            mode=mode,
            limit=limit,
            cursor=cursor,
            **times,
        )

    @listing
    def timeline(
        self,
        subject: str,
        predicate: str,
        *,
        mode: str | None = None,
        by_value: bool = False,
        **times: Unpack[Times],
    ) -> Listing[api.Stretch]:
        return self._list(
            api.Stretch,
            "/timeline",
            subject=subject,
            predicate=predicate,
            mode=mode,
            by_value=by_value or None,
            limit=1000,
            **times,
        )

    @listing
    def history(
        self, subject: str, *, predicate: str | None = None, **times: Unpack[Times]
    ) -> Listing[api.History]:
        """Each predicate's timeline, as it stood after each change in what was known."""
        return self._list(api.History, "/history", subject=subject, predicate=predicate, **times)

    @request
    def claim(self, id: str, **times: Unpack[Times]) -> Call[api.Claim]:
        return self._read(api.Claim, f"/claims/{part(id)}", **times)

    @listing
    def contradictions(
        self, *, state: str | None = None, subject: str | None = None, **times: Unpack[Times]
    ) -> Listing[api.Contradiction]:
        return self._list(api.Contradiction, "/contradictions", state=state, subject=subject, **times)

    @request
    def contradiction(self, id: str, **times: Unpack[Times]) -> Call[api.Contradiction]:
        return self._read(api.Contradiction, f"/contradictions/{part(id)}", **times)

    @listing
    def changes(
        self, since: str | date | int = 0, *, subject: str | None = None, **times: Unpack[Times]
    ) -> Listing[api.Change]:
        return self._list(api.Change, "/changes", since=since, subject=subject, **times)

    @request
    def entity(
        self, subject: str, *, limit: int | None = None, cursor: str | None = None, **times: Unpack[Times]
    ) -> Call[api.Entity]:
        """With `limit`, a page of its beliefs' values."""
        return self._read(api.Entity, "/entity", subject=subject, limit=limit, cursor=cursor, **times)

    @listing
    def entities(self, *, name: str | None = None, **times: Unpack[Times]) -> Listing[api.EntityName]:
        return self._list(api.EntityName, "/entities", name=name, **times)

    @listing
    def suggestions(self, **times: Unpack[Times]) -> Listing[api.Suggestion]:
        return self._list(api.Suggestion, "/suggestions", **times)

    @request
    def graph(
        self,
        subject: str,
        *,
        depth: int | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        **times: Unpack[Times],
    ) -> Call[api.Graph]:
        """With `limit`, a page of the entity's own edges."""
        return self._read(
            api.Graph, "/graph", subject=subject, depth=depth, limit=limit, cursor=cursor, **times
        )

    @request
    def path(
        self, subject: str, to: str, *, depth: int | None = None, **times: Unpack[Times]
    ) -> Call[api.Graph]:
        return self._read(api.Graph, "/path", subject=subject, to=to, depth=depth, **times)

    @request
    def why(self, id: str, **times: Unpack[Times]) -> Call[api.Provenance]:
        return self._read(api.Provenance, f"/why/{part(id)}", **times)

    @request
    def impact(self, id: str, **times: Unpack[Times]) -> Call[api.Provenance]:
        return self._read(api.Provenance, f"/impact/{part(id)}", **times)

    @request
    def search(
        self,
        query: str,
        *,
        k: int | None = None,
        kind: str | None = None,
        budget: int | None = None,
        without: Sequence[str] = (),
        **times: Unpack[Times],
    ) -> Call[api.Hits]:
        """`budget` is in tokens. `without` names channels to leave out, or 'reranker'."""
        left_out = (without if isinstance(without, str) else ",".join(without)) or None
        return self._read(
            api.Hits, "/search", q=query, k=k, kind=kind, budget=budget, without=left_out, **times
        )

    @request
    def mark(self, query: str, hit: str, *, useful: bool = True) -> Call[Written]:
        return self._post("/marks", query=query, hit=hit, useful=useful)

    @request
    def tune(self) -> Call[api.Tuning]:
        return replace(self._write(api.Tuning, "POST", "/weights/tune", None), seconds=THINKING_SECONDS)

    @request
    def weights(self) -> Call[api.Ranking]:
        return self._read(api.Ranking, "/weights")

    @request
    def approve_weights(self, id: str) -> Call[Written]:
        return self._post(f"/weights/{part(id)}/approve")

    @request
    def roll_back_weights(self, reason: str) -> Call[Written]:
        return self._post("/weights/rollback", reason=reason)

    @request
    def ask(self, question: str, **times: Unpack[Times]) -> Call[api.Reply]:
        call = self._read(api.Reply, "/ask", **times)
        return replace(call, method="POST", body={"question": question}, seconds=THINKING_SECONDS)

    @request
    def dossier(
        self, subject: str, *, format: str = "html", language: str = "en", **times: Unpack[Times]
    ) -> Call[str]:
        return self._get(
            lambda response: response.text,
            "/dossier",
            subject=subject,
            format=format,
            language=language,
            **times,
        )
