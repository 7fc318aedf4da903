"""Any OpenAI-compatible endpoint, and what its failures mean."""

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import openai
import structlog

from aura.domain.events.mind import Usage
from aura.language.text import canonical, clean, shortened
from aura.llm.calls import BadReply, Completion, Message, Outage
from aura.llm.schemas import compact
from aura.settings import Settings

Format = Literal["schema", "json", "plain"]

_FORMATS: tuple[Format, ...] = ("schema", "json", "plain")
_TOO_LONG = re.compile(
    r"context.{0,20}(length|window|size)|too (long|large|many tokens)|maximum.{0,30}tokens", re.I
)
_ABOUT_FORMAT = re.compile(r"response_format|schema|grammar", re.I)
_ADVICE = {
    401: "check AURA_MODEL_KEY",
    402: "check the account's balance",
    403: "check AURA_MODEL_KEY and its rights",
    404: "check AURA_MODEL and AURA_MODEL_URL",
}
_REFUSED_PAUSE_SECONDS = 60
_FALL_BACK_SECONDS = 600
_FEWEST_REPLY_TOKENS = 200
_MOST_TOKENS = 10**8
_PROBE_SECONDS = 10  # an endpoint that is slower than this over a tiny request is overloaded


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.model = settings.model
        self._key = settings.model_key
        self._reply_tokens = settings.reply_tokens
        # The client refuses an empty key, and by default retries out of sight.
        self._client = openai.AsyncOpenAI(
            base_url=settings.model_url,
            api_key=self._key or "none",
            timeout=settings.model_timeout_seconds,
            max_retries=0,
        )
        self._format: Format = "schema"
        self._settled_until = 0.0
        self._ignored_until = 0.0  # a server that takes a schema and ignores it is told it in the prompt too
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": self._reply_tokens}

    async def complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> Completion:
        try:
            return await self._in_best_format(messages, schema)
        except openai.APIError as error:
            cause, status = self._cause(error), getattr(error, "status_code", 0)
            if status in _ADVICE:
                raise Outage(f"{cause}; {_ADVICE[status]}", _REFUSED_PAUSE_SECONDS) from None
            if status == 413 or (status in (400, 422) and _TOO_LONG.search(cause)):
                self._ignored_until = 0.0
                raise BadReply(f"the view was too long for the model: {cause}") from None
            # These come both from a sick endpoint and from one input that it chokes on. A probe tells which.
            doubtful = status in (400, 422, 500) or isinstance(error, openai.APITimeoutError)
            if doubtful and await self._answers_a_probe():
                raise BadReply(cause) from None
            raise Outage(cause, _retry_after(error)) from None

    async def _in_best_format(self, messages: Sequence[Message], schema: dict[str, Any]) -> Completion:
        # One odd view can be what the server refused, so the better format gets another chance later.
        best = self._format if time.monotonic() < self._settled_until else _FORMATS[0]
        formats = list(_FORMATS[_FORMATS.index(best) :])
        while True:
            try:
                completion = await self._call(messages, schema, formats[0])
            except openai.APIStatusError as error:
                said = str(error)
                if error.status_code not in (400, 422, 501) and not _ABOUT_FORMAT.search(said):
                    raise
                if self._adapt(said):
                    continue
                if _TOO_LONG.search(said) or len(formats) == 1:
                    raise
                formats.pop(0)
            else:
                if formats[0] == "schema" and "{" not in completion.text and not completion.cut_off:
                    self._ignored_until = time.monotonic() + _FALL_BACK_SECONDS
                if formats[0] != best:
                    self._format, self._settled_until = formats[0], time.monotonic() + _FALL_BACK_SECONDS
                    structlog.get_logger().warning(
                        "the endpoint refused a stricter format", using=self._format
                    )
                return completion

    def _adapt(self, complaint: str) -> bool:
        """Reasoning models refuse a temperature and rename the reply's limit; small ones want it lower."""
        if "max_completion_tokens" in complaint and "max_tokens" in self._options:
            self._options["max_completion_tokens"] = self._options.pop("max_tokens")
            return True
        for name in ("max_tokens", "max_completion_tokens"):
            if name in complaint and self._options.get(name, 0) >= 2 * _FEWEST_REPLY_TOKENS:
                self._options[name] //= 2
                return True
        return "temperature" in complaint and self._options.pop("temperature", None) is not None

    async def _call(self, messages: Sequence[Message], schema: dict[str, Any], form: Format) -> Completion:
        request: dict[str, Any] = {"model": self.model, "messages": list(messages), **self._options}
        if form == "schema":
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": compact(schema), "strict": True},
            }
        if form != "schema" or time.monotonic() < self._ignored_until:
            told = (
                f"{messages[-1]['content']}\n\nReply with one JSON object that fits this "
                f"schema:\n{canonical(compact(schema))}"
            )
            request["messages"][-1] = {"role": "user", "content": told}
            if form == "json":
                request["response_format"] = {"type": "json_object"}
        began = time.monotonic()
        try:
            reply = await self._client.chat.completions.create(**request)
            choice, used = reply.choices[0], reply.usage
            text, cut_off = (
                choice.message.content or choice.message.refusal or "",
                choice.finish_reason == "length",
            )
            usage = Usage(
                calls=1,
                prompt_tokens=_count(used and used.prompt_tokens),
                completion_tokens=_count(used and used.completion_tokens),
                seconds=round(time.monotonic() - began, 3),
            )
            return Completion(clean(text), cut_off, usage, request)
        except (AttributeError, TypeError, IndexError, ValueError):
            raise Outage("the endpoint's answer is not a chat completion; check AURA_MODEL_URL") from None

    async def _answers_a_probe(self) -> bool:
        with suppress(openai.APIError, Outage, TimeoutError):
            async with asyncio.timeout(_PROBE_SECONDS):
                await self._call([{"role": "user", "content": "Say yes."}], {"type": "object"}, "plain")
            return True
        return False

    def _cause(self, error: openai.APIError) -> str:
        said = shortened(clean(str(error)), 300)
        return f"the model's endpoint failed: {said.replace(self._key, '…') if self._key else said}"


def _count(tokens: object) -> int:
    return tokens if isinstance(tokens, int) and 0 <= tokens <= _MOST_TOKENS else 0


def _retry_after(error: openai.APIError) -> float:
    if isinstance(error, openai.APIStatusError):
        with suppress(ValueError):
            return max(0.0, min(float(error.response.headers.get("retry-after", 0)), 600))
    return 0
