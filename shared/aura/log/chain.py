"""The hash chain over one cortex's commits, their positions and their times."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime

from aura.domain.knowledge.periods import BEGINNING, INSTANT
from aura.log.envelope import NoCommit
from aura.log.reader import LogCommit


@dataclass
class Chain:
    """One cortex's commits so far: their hash chain, their time, and the last on each subject."""

    hash: str = ""
    recorded_at: datetime = BEGINNING
    topics: dict[str, int] = field(default_factory=dict)
    ids: set[str] = field(default_factory=set)

    def extend(self, commit: LogCommit) -> None:
        if commit.id in self.ids:
            raise NoCommit("it is a copy of an earlier commit")
        if not commit.continues(self.topics.get(commit.topic, 0)):
            raise NoCommit("it does not follow the last commit on its subject")
        self.ids.add(commit.id)
        self.topics[commit.topic] = commit.position
        self.recorded_at = max(commit.time, self.recorded_at + INSTANT)
        self.hash = chained(self.hash, commit.position, self.recorded_at, commit.digest)


def chained(previous: str, position: int, recorded_at: datetime, digest: str) -> str:
    link = f"{previous} {position} {recorded_at:%Y-%m-%dT%H:%M:%S.%f}Z {digest}"
    return hashlib.sha256(link.encode()).hexdigest()
