"""What every event has. Field names here and in the sibling modules are the stored format."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

FACTS = "facts"
ERASURES = "erasures"
CHARTER = "charter"
MIND = "mind"
LIMITS = "limits"
SEALS = "seals"
TRUST = "trust"
TOKENS = "tokens"
MAILBOXES = "mailboxes"
CHANNELS = "channels"

UNGUARDED_TOPICS = frozenset({FACTS, ERASURES, SEALS, TRUST})

EVENT_TYPES: dict[str, type["Event"]] = {}


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Event(Record):
    """Readable structure, plus `content` that the log encrypts and that reads as None once erased."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    topics: ClassVar[tuple[str, ...]] = (FACTS,)

    content: Any = None
    sources: tuple[str, ...] = ()  # erasing any of these signals destroys the content

    def __init_subclass__(cls, name: str | None = None, **rest: Any) -> None:
        super().__init_subclass__(**rest)
        if name:
            cls.name = name
            EVENT_TYPES[name] = cls

    @classmethod
    def upcast(cls, version: int, data: dict[str, Any]) -> dict[str, Any]:
        """The readable data of an older version, as this one has it. An added field takes its default."""
        return data

    def belongs_on(self, topic: str) -> bool:
        return topic in self.topics

    def audit(self) -> dict[str, Any]:
        """What the audit stream may say of this event: ids, and no content."""
        return self.model_dump(mode="json", exclude={"content", "sources"})


class Reason(Record):
    reason: str
