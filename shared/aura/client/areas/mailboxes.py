"""The mailboxes that a cortex follows."""

from collections.abc import Sequence
from datetime import date

from aura.api import Mailbox, Written
from aura.client.calls import Call, Calls, items, part, request


class MailboxCalls(Calls):
    @request
    def add_mailbox(
        self,
        name: str,
        *,
        host: str,
        username: str,
        password: str,
        port: int | None = None,
        security: str | None = None,
        folders: Sequence[str] | None = None,
        since: str | date | None = None,
        interpret: bool | None = None,
        every_seconds: float | None = None,
        max_letter_bytes: int | None = None,
    ) -> Call[Written]:
        """Follow IMAP folders. `password` is the name of a secret, and never its value."""
        return self._put(
            f"/mailboxes/{part(name)}",
            host=host,
            username=username,
            password=password,
            port=port,
            security=security,
            folders=folders,
            since=since,
            interpret=interpret,
            every_seconds=every_seconds,
            max_letter_bytes=max_letter_bytes,
        )

    @request
    def mailboxes(self) -> Call[list[Mailbox]]:
        return self._get(items(Mailbox), "/mailboxes")

    @request
    def remove_mailbox(self, name: str) -> Call[Written]:
        return self._write(Written, "DELETE", f"/mailboxes/{part(name)}", None)
