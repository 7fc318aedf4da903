"""What has been learnt of the way one endpoint wants to be asked.

Calls in flight share it. Each lesson follows from the request that was refused, not from the state
that other calls have left, so learning it several times is the same as learning it once.
"""

import time
from typing import Any, Literal

import structlog

from aura.llm.complaints import Complaint
from aura.llm.schemas import Schema
from aura.settings import Settings

Format = Literal["grammar", "schema", "no choices", "json", "plain"]

FORMATS: tuple[Format, ...] = ("grammar", "schema", "no choices", "json", "plain")
LESSON_SECONDS = 600  # for what may be true of one input only, or until the server is restarted
MIN_REPLY_TOKENS = 200
MAX_QUESTIONS_REMEMBERED = 256
_REASONING_FACTOR = 4
_OPTIONAL = ("temperature", "reasoning_effort")

logger = structlog.get_logger()


class Dialect:
    def __init__(self, settings: Settings) -> None:
        self.reply_tokens = settings.reply_tokens
        self._max_reply_tokens = max(settings.max_reply_tokens, settings.reply_tokens)
        self._limit_name = "max_tokens"
        self._options: dict[str, Any] = {"temperature": 0}
        if settings.reasoning_effort:
            self._options["reasoning_effort"] = settings.reasoning_effort
        # A small model runs on a server that takes any grammar, and needs the bounds that hosts refuse.
        self._best: Format = "grammar" if settings.model_profile == "small" else "schema"
        self._fallbacks: dict[tuple[str, ...], tuple[Format, float]] = {}
        self._ignored_until = 0.0
        self._stated_context = settings.model_context_tokens
        self._found_context = (0, 0.0)

    def options(self, reply_tokens: int) -> dict[str, Any]:
        return {**self._options, self._limit_name: reply_tokens}

    def adapted(self, complaint: Complaint, sent: dict[str, Any]) -> int | None:
        """The reply's limit for another try, if the complaint is of an option that can be changed."""
        limit: int = sent.get("max_tokens") or sent["max_completion_tokens"]
        if complaint.context_tokens and complaint.prompt_tokens:  # the room is this prompt's alone
            room = complaint.context_tokens - complaint.prompt_tokens
            return room if min(limit, complaint.context_tokens // 5) <= room < limit else None
        if "max_tokens" in sent and "max_completion_tokens" in complaint.words and not complaint.is_too_long:
            if self._limit_name == "max_tokens":
                logger.warning("the endpoint wants max_completion_tokens")
            self._limit_name = "max_completion_tokens"
            return limit
        if complaint.is_of_the_reply_limit and limit >= 2 * MIN_REPLY_TOKENS:
            if "context" not in complaint.words.lower() and limit // 2 < self._max_reply_tokens:
                self._max_reply_tokens = limit // 2
                self.reply_tokens = min(self.reply_tokens, limit // 2)
                logger.warning("the endpoint wants a lower limit of the reply", tokens=limit // 2)
            return limit // 2
        for name in _OPTIONAL:
            if name in sent and name in complaint.words:
                if self._options.pop(name, None) is not None:
                    logger.warning("the endpoint refuses an option, which is left out", option=name)
                return limit
        return None

    def raised(self, limit: int) -> int | None:
        """A higher limit, after reasoning has used this one up."""
        if limit >= self._max_reply_tokens:
            return None
        higher = min(_REASONING_FACTOR * limit, self._max_reply_tokens)
        if higher > self.reply_tokens:
            self.reply_tokens = higher
            logger.warning("the model reasons at length, so the limit of the reply is raised", tokens=higher)
        return higher

    def formats(self, schema: Schema) -> list[Format]:
        """Best first. One kind of question that is refused changes nothing for the others."""
        fallback, until = self._fallbacks.get(tuple(schema["properties"]), (self._best, 0))
        return list(FORMATS[FORMATS.index(fallback if time.monotonic() < until else self._best) :])

    def fall_back(self, schema: Schema, form: Format) -> None:
        if self.formats(schema)[0] != form:
            if len(self._fallbacks) >= MAX_QUESTIONS_REMEMBERED:
                del self._fallbacks[next(iter(self._fallbacks))]
            self._fallbacks[tuple(schema["properties"])] = form, time.monotonic() + LESSON_SECONDS
            logger.warning("the endpoint refused a stricter format", using=form)

    @property
    def ignores_schemas(self) -> bool:
        return time.monotonic() < self._ignored_until

    def note_ignored_schema(self) -> None:
        if not self.ignores_schemas:
            logger.warning("the endpoint ignores the schema, so the prompt states it too")
        self._ignored_until = time.monotonic() + LESSON_SECONDS

    def forget_ignored_schema(self) -> None:
        self._ignored_until = 0.0

    @property
    def context_tokens(self) -> int | None:
        found, until = self._found_context
        return found if time.monotonic() < until else self._stated_context

    def note_context(self, tokens: int) -> None:
        if tokens != self.context_tokens:
            logger.warning("the model's context is small, so views are made to fit", tokens=tokens)
        self._found_context = tokens, time.monotonic() + LESSON_SECONDS
