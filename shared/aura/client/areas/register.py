"""The register, and payments."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Unpack

import httpx

from aura import api
from aura.api import Written
from aura.client.calls import Call, Calls, Listing, Times, given, listing, part, request

EXPORT_SECONDS = 1800

Names = str | Sequence[str]


def _query(**fields: Names | None) -> dict[str, Any]:
    return {name: each if isinstance(each, str) else list(each) for name, each in fields.items() if each}


def _content(response: httpx.Response) -> bytes:
    return response.content


class RegisterCalls(Calls):
    @request
    def register(
        self,
        columns: Names = (),
        *,
        where: Names = (),
        order_by: Names = (),
        group_by: str | None = None,
        sum: Names = (),
        limit: int | None = None,
        cursor: str | None = None,
        **times: Unpack[Times],
    ) -> Call[api.Register]:
        """One page of rows or of groups, with the total. Its `next` is the following `cursor`."""
        query = _query(columns=columns, where=where, order_by=order_by, group_by=group_by, sum=sum)
        return self._read(api.Register, "/register", **query, limit=limit, cursor=cursor, **times)

    @request
    def register_file(
        self,
        format: str,
        columns: Names = (),
        *,
        where: Names = (),
        order_by: Names = (),
        group_by: str | None = None,
        sum: Names = (),
        language: str | None = None,
        **times: Unpack[Times],
    ) -> Call[bytes]:
        """All the rows, as 'xlsx' or 'csv', in the language 'en' or 'ru'."""
        query = _query(columns=columns, where=where, order_by=order_by, group_by=group_by, sum=sum)
        return replace(
            self._get(_content, "/register", **query, format=format, language=language, **times),
            seconds=EXPORT_SECONDS,
        )

    @request
    def save_view(
        self,
        name: str,
        columns: Names = (),
        *,
        where: Names = (),
        order_by: Names = (),
        group_by: str | None = None,
        sum: Names = (),
    ) -> Call[Written]:
        """Keep a query of the register for the whole team."""
        conditions = [where] if isinstance(where, str) else where
        query = _query(columns=columns, where=conditions, order_by=order_by, group_by=group_by, sum=sum)
        return self._put(f"/register/views/{part(name)}", **query)

    @listing
    def saved_views(self) -> Listing[api.SavedView]:
        return self._list(api.SavedView, "/register/views")

    @request
    def remove_view(self, name: str) -> Call[Written]:
        return self._write(Written, "DELETE", f"/register/views/{part(name)}", None)

    @request
    def track_rents(self, start: str | date, *, day: int | None = None) -> Call[api.Tracked]:
        """A monthly obligation for each contract with a rent. `day` is for those with no payment day."""
        return self._write(api.Tracked, "POST", "/obligations/rents", given(**{"from": start}, day=day))

    @request
    def calendar(self, **times: Unpack[Times]) -> Call[bytes]:
        return self._get(_content, "/due.ics", **times)

    @request
    def calendar_link(self) -> Call[api.Feed]:
        return self._read(api.Feed, "/due/feed")

    @listing
    def untied_payments(self, **times: Unpack[Times]) -> Listing[api.UntiedPayment]:
        return self._list(api.UntiedPayment, "/payments/untied", **times)

    @request
    def tie_payment(self, claim: str, subject: str | None, *, replace: bool = False) -> Call[Written]:
        """With no subject, it is for no contract."""
        return self._post(f"/payments/{part(claim)}/tie", subject=subject, replace=replace)

    @request
    def assign_payment(self, claim: str, occurrence: str | None) -> Call[Written]:
        """With no occurrence, it settles the oldest again."""
        return self._post(f"/payments/{part(claim)}/assign", occurrence=occurrence)
