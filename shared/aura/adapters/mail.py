"""Sends a letter over SMTP."""

import re
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from typing import Any, ClassVar, Literal, Self

import aiosmtplib
from pydantic import Field, model_validator

from aura.adapters.base import Adapter, Effect, Outcome, SecretName

_CONNECT_SECONDS = 15


class Email(Adapter):
    host: str = Field(min_length=1)
    port: int = Field(default=587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: str = Field(pattern=r"^[^@\s]+@[^@\s]+$")
    username: str | None = None
    password: SecretName | None = None

    arguments: ClassVar[dict[str, Any]] = {
        "type": "object",
        "properties": {name: {"type": "string"} for name in ("to", "subject", "body")},
        "required": ["to", "subject", "body"],
        "additionalProperties": False,
    }

    @model_validator(mode="after")
    def _logs_in_with_both(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise ValueError("username and password go together")
        return self

    def _letter(self, effect: Effect) -> tuple[str, bytes]:
        to = effect.arguments["to"]
        # One bare address, so that what the policy and the approver saw is all that is written to.
        if Address(addr_spec=to).addr_spec != to or not to.isascii() or "@" not in to:
            raise ValueError("`to` must be one plain address")
        if re.search(r"=\?.*\?=", effect.arguments["subject"]):
            raise ValueError("`subject` holds an encoded word, which would be read as other text")
        letter = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
        letter["From"], letter["To"], letter["Subject"] = self.sender, to, effect.arguments["subject"]
        letter["Date"], letter["Message-ID"] = formatdate(), f"<{effect.id}@{self.sender.partition('@')[2]}>"
        letter.set_content(effect.arguments["body"])
        return to, letter.as_bytes()

    async def run(self, effect: Effect) -> Outcome:
        try:
            to, letter = self._letter(effect)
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
            await server.rcpt(to)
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
