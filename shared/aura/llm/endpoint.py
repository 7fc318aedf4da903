"""Any OpenAI-compatible endpoint, and what its failures mean."""

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import jsonschema
import openai

from aura.deadlines import off_the_clock
from aura.domain.events.mind import Usage
from aura.errors import Invalid
from aura.language.text import canonical, clean, shortened
from aura.language.token_estimate import tokens_in
from aura.llm.calls import BadReply, Completion, Message, Outage
from aura.llm.complaints import Complaint
from aura.llm.dialect import Dialect, Format
from aura.llm.portability import portable
from aura.llm.schemas import Schema, compact
from aura.llm.unwrapping import answer_in
from aura.settings import Settings, current_key

INSTRUCTION_TOKENS = 1100  # of a tick's prompt, apart from its view
MAX_REQUESTS_IN_A_CALL = 16
_REFUSED_PAUSE_SECONDS = 60
_MAX_RETRY_AFTER_SECONDS = 600
_MOST_TOKENS = 10**8
_PROBE_SECONDS = 10  # an endpoint that is slower than this over a tiny request is overloaded
_USUAL_CONTEXTS = (2048, 4096, 8192, 16384, 32768)
_CUT_SLACK_TOKENS = 4
_PADDING_WORDS = 64
_UNFINISHED_THOUGHT = re.compile(r"\s*(<think(?:ing)?>(?!.*</think).*)?", re.S)
_MORE_CONTEXT = "give it a larger one (OLLAMA_CONTEXT_LENGTH, --max-model-len), or lower AURA_VIEW_TOKENS"


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.model = settings.model
        self._settings = settings
        self._dialect = Dialect(settings)
        self._places = asyncio.Semaphore(settings.model_concurrency)
        # The client refuses an empty key, and by default retries out of sight.
        self._client = openai.AsyncOpenAI(
            base_url=settings.model_url, api_key="none", timeout=settings.model_timeout_seconds, max_retries=0
        )

    @property
    def view_tokens(self) -> int:
        """The budget of a view, lowered where the model's context is known to be too small for it."""
        settings, context = self._settings, self._dialect.context_tokens
        if not context:
            return settings.view_tokens
        room = context - INSTRUCTION_TOKENS - min(settings.reply_tokens, context // 3)
        return max(0, min(settings.view_tokens, room))

    async def complete(self, messages: Sequence[Message], schema: Schema) -> Completion:
        view_tokens = self.view_tokens
        try:
            with off_the_clock():
                async with self._places:
                    return await self._in_best_format(messages, schema)
        except Complaint as complaint:
            with off_the_clock():
                raise await self._failure(complaint, view_tokens) from None

    async def _failure(self, complaint: Complaint, view_tokens: int) -> Outage | BadReply:
        status = f"HTTP {complaint.status}: " if complaint.status else ""
        cause = f"the model's endpoint failed: {status}{shortened(complaint.words, 300)}"
        if complaint.is_flagged:
            return BadReply(f"the model's provider refused this input: {shortened(complaint.words, 300)}")
        if complaint.is_too_long:
            self._dialect.forget_ignored_schema()  # stating it takes room
            if context := complaint.context_tokens:
                self._dialect.note_context(context)
                cause = f"its context is {context} tokens; {_MORE_CONTEXT}"
            # If the next view will be smaller, no input is to blame for this one.
            failure = Outage if self.view_tokens < view_tokens else BadReply
            return failure(f"the view was too long for the model: {cause}")
        # These come both from a sick endpoint and from one input that it chokes on. A probe tells which.
        doubtful = complaint.status == 403 or (complaint.status in (400, 422, 500) and not complaint.advice)
        if (doubtful or complaint.timed_out) and await self._answers_a_probe():
            return BadReply(cause)
        if complaint.advice:
            return Outage(f"{cause}; {complaint.advice}", _REFUSED_PAUSE_SECONDS)
        return Outage(cause, complaint.retry_after_seconds)

    async def _in_best_format(self, messages: Sequence[Message], schema: Schema) -> Completion:
        dialect, spent = self._dialect, Usage()
        formats, limit, may_raise = dialect.formats(schema), dialect.reply_tokens, True
        refused = False
        for _ in range(MAX_REQUESTS_IN_A_CALL):
            request = self._request(messages, schema, formats[0]) | dialect.options(limit)
            try:
                completion, reasoned = await self._sent(request)
            except Complaint as complaint:
                if not complaint.is_of_the_request:
                    raise
                if adapted := dialect.adapted(complaint, request):
                    if complaint.context_tokens:
                        dialect.note_context(complaint.context_tokens)
                    limit, may_raise = adapted, may_raise and adapted == limit
                elif complaint.is_too_long or len(formats) == 1:
                    raise
                else:
                    formats, refused = formats[1:], True
                continue
            spent += completion.usage
            if completion.cut_off and reasoned and may_raise and (higher := dialect.raised(limit)):
                limit = higher
                continue
            if refused:
                dialect.fall_back(schema, formats[0])
            if formats[0] in ("grammar", "schema") and not completion.cut_off and _strays(completion, schema):
                dialect.note_ignored_schema()
            spent += await self._require_whole_prompt(completion)
            return completion._replace(usage=spent)
        raise Outage(f"the model's endpoint refused {MAX_REQUESTS_IN_A_CALL} forms of one request")

    def _request(self, messages: Sequence[Message], schema: Schema, form: Format) -> dict[str, Any]:
        request: dict[str, Any] = {"model": self.model, "messages": list(messages)}
        if form == "json":
            request["response_format"] = {"type": "json_object"}
        elif form != "plain":
            strict = schema if form == "grammar" else portable(schema, with_choices=form == "schema")
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": compact(strict), "strict": True},
            }
        if form not in ("grammar", "schema") or self._dialect.ignores_schemas:
            told = (
                f"{messages[-1]['content']}\n\nReply with one JSON object that fits this "
                f"schema:\n{canonical(compact(schema))}"
            )
            request["messages"][-1] = {"role": "user", "content": told}
        return request

    async def _sent(self, request: dict[str, Any]) -> tuple[Completion, bool]:
        """Also says whether the model spent tokens on reasoning."""
        try:
            key = current_key(self._settings.model_key, self._settings.model_key_file, "AURA_MODEL_KEY")
        except Invalid as error:
            raise Outage(f"{error.detail}; check AURA_MODEL_KEY_FILE") from None
        began = time.monotonic()
        try:
            reply = await self._client.chat.completions.create(
                **request, extra_headers={"Authorization": f"Bearer {key or 'none'}"}
            )
            # A router has sent its 200 by the time that the provider behind it fails.
            if error_in := getattr(reply, "error", None) or getattr(reply.choices[0], "error", None):
                code = error_in.get("code") if isinstance(error_in, dict) else None
                raise Complaint(code if isinstance(code, int) else 500, _words(error_in, key))
            choice, used = reply.choices[0], reply.usage
            if choice.finish_reason == "content_filter":
                raise Complaint(400, "its content filter stopped the reply")
            text = clean(choice.message.content or choice.message.refusal or "")
            usage = Usage(
                calls=1,
                prompt_tokens=_count(used and used.prompt_tokens),
                completion_tokens=_count(used and used.completion_tokens),
                seconds=round(time.monotonic() - began, 3),
            )
            reasoned = bool(
                _UNFINISHED_THOUGHT.fullmatch(text)
                or _count(getattr(used and used.completion_tokens_details, "reasoning_tokens", 0))
                or getattr(choice.message, "reasoning", None)
                or getattr(choice.message, "reasoning_content", None)
                or _count(used and used.total_tokens) > usage.prompt_tokens + usage.completion_tokens > 0
            )
            return Completion(text, choice.finish_reason == "length", usage, request), reasoned
        except openai.APIStatusError as error:
            words = _words(error.body or error.message, key)
            raise Complaint(error.status_code, words, _retry_after(error)) from None
        except openai.APIError as error:
            raise Complaint(
                0, _words(error.message, key), 0, isinstance(error, openai.APITimeoutError)
            ) from None
        except (AttributeError, TypeError, IndexError, ValueError):
            raise Outage("the endpoint's answer is not a chat completion; check AURA_MODEL_URL") from None

    async def _require_whole_prompt(self, completion: Completion) -> Usage:
        """Ollama cuts a prompt to its context and says nothing. Then a longer one counts no more tokens."""
        counted, (*earlier, last) = completion.usage.prompt_tokens, completion.request["messages"]
        context = next((each for each in _USUAL_CONTEXTS if abs(counted - each) <= _CUT_SLACK_TOKENS), None)
        if not context or self._settings.model_context_tokens:
            return Usage()
        if sum(tokens_in(each["content"]) for each in (*earlier, last)) < counted:
            return Usage()
        padded = [*earlier, {**last, "content": last["content"] + " and" * _PADDING_WORDS}]
        try:
            longer, _ = await self._sent(
                completion.request | {"messages": padded} | self._dialect.options(16)
            )
        except Complaint:  # a server that refuses a long prompt does not cut one
            return Usage()
        if 0 < longer.usage.prompt_tokens < counted + _PADDING_WORDS // 2:
            raise Complaint(413, f"its context length is {context} tokens")
        return longer.usage

    async def _answers_a_probe(self) -> bool:
        request = self._request([{"role": "user", "content": "Say yes."}], {"type": "object"}, "plain")
        with suppress(Complaint, Outage, TimeoutError):
            async with asyncio.timeout(_PROBE_SECONDS):
                await self._sent(request | self._dialect.options(self._dialect.reply_tokens))
            return True
        return False


def _strays(completion: Completion, schema: Schema) -> bool:
    try:
        return not jsonschema.Draft202012Validator(portable(schema)).is_valid(answer_in(completion))
    except BadReply:
        return True


def _words(error: object, key: str | None) -> str:
    """The message alone where there is one: the rest of a body may quote the input."""
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    if isinstance(error, dict) and error.get("message"):
        metadata = error.get("metadata")  # a router keeps its provider's own message there
        error = f"{error['message']} {metadata.get('raw', '') if isinstance(metadata, dict) else ''}"
    words = " ".join(clean(str(error)).split())
    return (words.replace(key, "…") if key else words)[:2000]


def _count(tokens: object) -> int:
    return tokens if isinstance(tokens, int) and 0 <= tokens <= _MOST_TOKENS else 0


def _retry_after(error: openai.APIStatusError) -> float:
    with suppress(ValueError):
        return max(0.0, min(float(error.response.headers.get("retry-after", 0)), _MAX_RETRY_AFTER_SECONDS))
    return 0
