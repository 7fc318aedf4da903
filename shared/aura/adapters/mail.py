"""Sends a letter over SMTP."""

import asyncio
import mimetypes
import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import EmailPolicy
from email.utils import formatdate
from typing import Any, ClassVar, Literal, Self

import aiosmtplib
from pydantic import Field, model_validator

from aura.adapters.base import Adapter, Effect, Enclosures, Outcome, SecretName
from aura.domain.actions.letters import LETTER_SCHEMA
from aura.errors import AuraError, Unavailable

_CONNECT_SECONDS = 15
_ENCODED_WORD = re.compile(r"=\?.*\?=")


class _Policy(EmailPolicy):
    def fold_binary(self, name: str, value: str) -> bytes:
        """The library would turn a long id into encoded words, which mail programs do not match."""
        if name in ("Message-ID", "In-Reply-To", "References"):
            return f"{name}: {f'{self.linesep} '.join(value.split())}{self.linesep}".encode()
        return super().fold_binary(name, value)


def _plain_address(text: str, what: str) -> str:
    """One bare address, so that what the policy and the approver saw is all that is written to."""
    if not text.isascii() or "@" not in text or Address(addr_spec=text).addr_spec != text:
        raise ValueError(f"{what} must be one plain address")
    return text


def _media_type(name: str) -> list[str]:
    """Letters and archives go as opaque bytes, so that they arrive exactly as they are stored."""
    kind, compression = mimetypes.guess_type(name)
    if not kind or compression or kind.startswith(("message/", "multipart/")):
        kind = "application/octet-stream"
    return kind.split("/")


def _file_name(name: str) -> str:
    return "".join(each if each.isprintable() else " " for each in name).replace("=?", "=_")


class Email(Adapter):
    host: str = Field(min_length=1)
    port: int = Field(default=587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: str = Field(pattern=r"^[^@\s]+@[^@\s]+$")
    username: str | None = None
    password: SecretName | None = None

    arguments: ClassVar[dict[str, Any]] = LETTER_SCHEMA

    @model_validator(mode="after")
    def _logs_in_with_both(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise ValueError("username and password go together")
        return self

    def _letter(self, effect: Effect, enclosures: Enclosures) -> tuple[list[str], bytes]:
        to = _plain_address(effect.arguments["to"], "`to`")
        copies = [_plain_address(each, "each of `cc`") for each in effect.arguments.get("cc", ())]
        if _ENCODED_WORD.search(effect.arguments["subject"]):
            raise ValueError("`subject` holds an encoded word, which would be read as other text")
        letter = EmailMessage(_Policy(linesep="\r\n", cte_type="7bit"))
        letter["From"], letter["To"], letter["Subject"] = self.sender, to, effect.arguments["subject"]
        letter["Date"], letter["Message-ID"] = formatdate(), f"<{effect.id}@{self.sender.partition('@')[2]}>"
        if copies:
            letter["Cc"] = ", ".join(dict.fromkeys(copies))
        if references := enclosures.references:
            letter["In-Reply-To"], letter["References"] = references[-1], " ".join(references)
        letter.set_content(effect.arguments["body"])
        for name, data in enclosures.attachments:
            letter.add_attachment(data, *_media_type(name), filename=_file_name(name))
        return list(dict.fromkeys([to, *copies])), letter.as_bytes()

    async def run(self, effect: Effect) -> Outcome:
        try:
            enclosures = await effect._enclosures()
        except AuraError as error:
            passing = isinstance(error, Unavailable)
            return Outcome("failed", "what the letter encloses could not be loaded", error.detail, passing)
        try:
            recipients, letter = await asyncio.to_thread(self._letter, effect, enclosures)
        except Exception as error:  # the email package raises many kinds for a bad header
            return Outcome("failed", "the arguments do not make a letter", f"{type(error).__name__}: {error}")
        password = self.password and effect.secret(self.password)
        server = aiosmtplib.SMTP(
            hostname=self.host,
            port=self.port,
            use_tls=self.security == "tls",
            start_tls=self.security == "starttls",
            local_hostname=self.sender.partition("@")[2],
            timeout=_CONNECT_SECONDS,
        )
        sending = False
        try:
            await server.connect()
            if self.username and password:
                await server.login(self.username, password)
            await server.mail(self.sender)
            for recipient in recipients:  # if one is refused, nobody gets the letter
                await server.rcpt(recipient)
            sending = True
            accepted = await server.data(letter, timeout=None)
        except aiosmtplib.SMTPResponseException as refusal:
            answered = 400 <= refusal.code < 600
            state: Literal["failed", "unknown"] = "failed" if answered or not sending else "unknown"
            return Outcome(
                state, f"the mail server answered {refusal.code}", refusal.message, refusal.code < 500
            )
        except (aiosmtplib.SMTPException, OSError) as error:
            if sending:
                return Outcome(
                    "unknown", "the letter went out and the mail server did not answer", passing=True
                )
            return Outcome(
                "failed", "the mail server could not be used", str(error), isinstance(error, OSError)
            )
        finally:
            server.close()
        return Outcome("succeeded", "the mail server took the letter", accepted.message)
