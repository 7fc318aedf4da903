"""What an endpoint's error means. Providers agree on neither the status nor the words."""

import re
from dataclasses import dataclass

_FORMAT = re.compile(r"response_format|schema|grammar", re.I)
_TOO_LONG = re.compile(
    r"context.{0,20}(length|window|size|limit)|too (long|large|many tokens)|maximum.{0,30}tokens", re.I
)
_CONTEXT = re.compile(r"context (?:length|size|window)(?: is| of| is only)? \(?(\d{3,8}) tokens", re.I)
_PROMPT = re.compile(r"(\d{1,8}) (?:input tokens|in the messages|tokens from the input)", re.I)
_REPLY_LIMIT = re.compile(r"max_(completion_|output_)?tokens|in the completion|output tokens", re.I)
_BAD_KEY = re.compile(r"api.?key.{0,20}(not valid|invalid|expired)|(valid|incorrect) api.?key", re.I)
_BAD_MODEL = re.compile(
    r"invalid.model|not a valid model|unknown model|model.{0,80}(not found|not exist)", re.I
)
_FLAGGED = re.compile(r"flagged|moderation|content.(filter|management|policy)", re.I)
_CHECK_KEY, _CHECK_MODEL = "check AURA_MODEL_KEY", "check AURA_MODEL and AURA_MODEL_URL"
_ADVICE = {
    401: _CHECK_KEY,
    402: "check the account's balance",
    403: f"{_CHECK_KEY} and its rights",
    404: _CHECK_MODEL,
    405: _CHECK_MODEL,
}


@dataclass
class Complaint(Exception):
    """`status` is 0 where no answer came."""

    status: int
    words: str
    retry_after_seconds: float = 0
    timed_out: bool = False

    @property
    def is_of_the_request(self) -> bool:
        """Whether the same question might be answered if it were put another way."""
        if self.advice or self.is_flagged:
            return False
        return self.status in (400, 422, 501) or (self.status == 500 and self.is_of_the_format)

    @property
    def is_of_the_format(self) -> bool:
        return bool(_FORMAT.search(self.words))

    @property
    def is_flagged(self) -> bool:
        return self.status in (400, 403) and bool(_FLAGGED.search(self.words))

    @property
    def is_too_long(self) -> bool:
        said = self.status in (400, 422) and _TOO_LONG.search(self.words)
        return self.status == 413 or bool(self.context_tokens or (said and not self.is_of_the_format))

    @property
    def is_of_the_reply_limit(self) -> bool:
        return bool(_REPLY_LIMIT.search(self.words))

    @property
    def context_tokens(self) -> int | None:
        return int(found[1]) if (found := _CONTEXT.search(self.words)) else None

    @property
    def prompt_tokens(self) -> int | None:
        return int(found[1]) if (found := _PROMPT.search(self.words)) else None

    @property
    def advice(self) -> str | None:
        """For an error that lasts until someone changes a setting."""
        if self.status == 400 and not self.is_of_the_format:
            if _BAD_KEY.search(self.words):
                return _CHECK_KEY
            if _BAD_MODEL.search(self.words):
                return _CHECK_MODEL
        return None if self.is_flagged else _ADVICE.get(self.status)
