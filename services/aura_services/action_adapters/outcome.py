"""What came of one try at an effect."""

from typing import Literal, NamedTuple


class Outcome(NamedTuple):
    state: Literal["succeeded", "failed", "unknown"]  # failed: the effect certainly did not happen
    summary: str
    reply: str = ""
    passing: bool = False  # another try might go otherwise
