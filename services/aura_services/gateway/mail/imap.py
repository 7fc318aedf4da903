"""One read-only IMAP connection. Its methods block, and each failure is a MailTrouble."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from aura.domain.events.mailboxes import MailboxSettings

ANSWER_SECONDS = 60
PART_BYTES = 4 * 2**20
LETTERS_IN_A_SEARCH = 50_000  # the library refuses an answer of over 1 MB


class MailTrouble(Exception):
    """Why a mailbox cannot be read now, in words for its admin."""


class Folder(NamedTuple):
    uid_validity: int
    letters: int


class Envelope(NamedTuple):
    size: int
    arrived_at: datetime | None
    flags: list[str]


@contextmanager
def _trouble(what: str) -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise MailTrouble(
            f"{what}: its certificate is not trusted ({error.verify_message}); "
            "for a private authority, set AURA_TLS_CA"
        ) from None
    except (IMAPClientError, OSError, ValueError, KeyError) as error:
        raise MailTrouble(f"{what}: {str(error) or type(error).__name__}") from None


class Imap:
    def __init__(self, settings: MailboxSettings, authority: Path | None) -> None:
        self._settings = settings
        with _trouble(f"cannot connect to {settings.host}:{settings.port}"):
            trust = ssl.create_default_context()
            if authority:
                trust.load_verify_locations(authority)
            self._client = IMAPClient(
                settings.host,
                settings.port,
                ssl=settings.security == "tls",
                ssl_context=trust,
                timeout=ANSWER_SECONDS,
            )
            self._client.normalise_times = False
            if settings.security == "starttls":
                self._client.starttls(trust)

    def log_in(self, password: str) -> None:
        username = self._settings.username
        fits_a_command = (username + password).isascii() and password.isprintable()
        with _trouble(f"cannot log in as {username} with the secret {self._settings.password}"):
            (self._client.login if fits_a_command else self._client.plain_login)(username, password)

    def examine(self, folder: str) -> Folder:
        with _trouble(f"cannot open the folder {folder}"):
            state = self._client.select_folder(folder, readonly=True)
            return Folder(state[b"UIDVALIDITY"], state[b"EXISTS"])

    def uids_after(self, folder: Folder, last_uid: int) -> list[int]:
        since = ["SINCE", self._settings.since] if self._settings.since else []
        found = set[int]()
        with _trouble("cannot list the new letters"):
            # From the end: a deletion moves letters only towards the start, so none is passed over.
            for end in range(folder.letters, 0, -LETTERS_IN_A_SEARCH):
                places = f"{max(1, end - LETTERS_IN_A_SEARCH + 1)}:{end}"
                found.update(self._client.search([places, "UID", f"{last_uid + 1}:*", *since]))
        return sorted(uid for uid in found if uid > last_uid)  # `n:*` always matches the last letter

    def envelope(self, uid: int) -> Envelope | None:
        """None if the letter has gone meanwhile."""
        with _trouble(f"cannot fetch letter {uid}"):
            found = self._client.fetch([uid], ["RFC822.SIZE", "INTERNALDATE", "FLAGS"]).get(uid)
            if not found:
                return None
            flags = [each.decode(errors="replace") for each in found[b"FLAGS"] if isinstance(each, bytes)]
            arrived = found[b"INTERNALDATE"]  # in a zone class of the library's, which cannot be pickled
            return Envelope(found[b"RFC822.SIZE"], arrived and arrived.astimezone(UTC), flags)

    def download(self, uid: int, path: Path) -> int | None:
        """The bytes written, or None if the letter has gone. It stops once they are over the limit."""
        with _trouble(f"cannot fetch letter {uid}"), path.open("wb") as file:
            while (start := file.tell()) <= self._settings.max_letter_bytes:
                found = self._client.fetch([uid], [f"BODY.PEEK[]<{start}.{PART_BYTES}>"]).get(uid)
                if not found or (part := found[f"BODY[]<{start}>".encode()]) is None:
                    return start if found and start else None
                if file.write(part) < PART_BYTES:
                    break
            return file.tell()

    def log_out(self) -> None:
        with suppress(IMAPClientError, OSError):
            self._client.logout()

    def drop(self) -> None:
        """Does not wait for the server, and ends a call that another thread is blocked in."""
        with suppress(OSError):
            self._client.socket().shutdown(socket.SHUT_RDWR)
