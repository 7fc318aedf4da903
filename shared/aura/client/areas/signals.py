"""Signals and files."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from aura import api
from aura.api import Written
from aura.client.calls import (
    Call,
    Calls,
    Listing,
    Times,
    listing,
    one,
    part,
    request,
)


class Signals(Calls):
    @request
    def send(self, /, **signal: object) -> Call[api.Receipt]:
        return self._write(api.Receipt, "POST", "/signals", signal)

    @request
    def send_many(self, signals: Sequence[Mapping[str, object]]) -> Call[list[api.Receipt]]:
        """Up to 1,000. If any is refused, none is stored."""
        return Call(
            "POST",
            f"{self._path}/signals",
            lambda response: [self._noted(api.Receipt, each) for each in response.json()],
            list(signals),
        )

    @request
    def signal(self, id: str, **times: Unpack[Times]) -> Call[api.Signal]:
        return self._read(api.Signal, f"/signals/{part(id)}", **times)

    @listing
    def signals(self, *, status: str | None = None, **times: Unpack[Times]) -> Listing[api.Signal]:
        return self._list(api.Signal, "/signals", status=status, **times)

    @listing
    def rejections(self, **times: Unpack[Times]) -> Listing[api.Rejection]:
        return self._list(api.Rejection, "/rejections", **times)

    @request
    def erase(self, signal: str, reason: str) -> Call[Written]:
        return self._post(f"/signals/{part(signal)}/erase", reason=reason)

    @request
    def preview_erasure(
        self, *, signal: str | None = None, subject: str | None = None, keep: Sequence[str] = ()
    ) -> Call[api.Erasure]:
        """What `erase` or `erase_entity` would destroy. Nothing changes."""
        body = {"signal": signal, "subject": subject, "keep": list(keep)}
        return Call("POST", f"{self._path}/erasure/preview", one(api.Erasure), body)

    @request
    def erase_entity(
        self, subject: str, reason: str, *, keep: Sequence[str] = (), digest: str | None = None
    ) -> Call[Written]:
        """Destroy all that is held about it. With a preview's `digest`, only if that is still exact."""
        return self._post("/erasure", subject=subject, reason=reason, keep=list(keep), digest=digest)

    @request
    def retry(self, signal: str) -> Call[Written]:
        return self._post(f"/signals/{part(signal)}/retry")

    @listing
    def files(self, *, name: str | None = None, **times: Unpack[Times]) -> Listing[api.File]:
        return self._list(api.File, "/files", name=name, **times)

    @request
    def file(self, file: str, **times: Unpack[Times]) -> Call[api.File]:
        return self._read(api.File, f"/files/{part(file)}", **times)

    @listing
    def file_failures(self, file: str, **times: Unpack[Times]) -> Listing[api.Failure]:
        return self._list(api.Failure, f"/files/{part(file)}/failures", **times)

    @listing
    def file_notices(self, file: str, **times: Unpack[Times]) -> Listing[api.Notice]:
        return self._list(api.Notice, f"/files/{part(file)}/notices", **times)

    @request
    def undo_import(self, file: str, reason: str = "the import was undone") -> Call[api.Undone]:
        """Retracts the claims that only this file holds."""
        return self._write(api.Undone, "POST", f"/files/{part(file)}/undo", {"reason": reason})

    @request
    def reread(self, file: str) -> Call[Written]:
        return self._post(f"/files/{part(file)}/reread")

    @listing
    def refusals(self, *, signal: str | None = None, **times: Unpack[Times]) -> Listing[api.RefusedReading]:
        return self._list(api.RefusedReading, "/refusals", signal=signal, **times)
