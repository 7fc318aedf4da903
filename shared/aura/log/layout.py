"""Where things live in JetStream. These names, and the partition function, are the stored format."""

import zlib
from typing import NamedTuple

PARTITIONS = 16

LOG = "AURA_LOG"
KEYS = "AURA_KEYS"
OBJECTS = "AURA_OBJECTS"
SIGNALS = "AURA_SIGNALS"
AUDIT = "AURA_AUDIT"
ACTIONS = "AURA_ACTIONS"
MARKS = "AURA_MARKS"  # snapshots, and how far the outbound streams have got

# The server answers a consumer's request on any subject, its own API's too, and with its own rights.
# So whoever may read from a consumer can delete that account's streams; the log's account has no such user.
INSIDE, QUEUE, OUTSIDE = "log", "queue", "outside"
ACCOUNTS = {SIGNALS: QUEUE, AUDIT: OUTSIDE, ACTIONS: OUTSIDE}  # the other streams are INSIDE

INGEST_CONSUMER = "ingest"
NAMING_KEY = "aura.keys.naming"
RESTORING = "aura.marks.restoring"  # holds its own name while a restore is unfinished


def user_in(account: str, holder: str) -> str:
    return holder if account == INSIDE else f"{holder}-{account}"


def partition_of(cortex: str) -> int:
    return zlib.crc32(cortex.encode()) % PARTITIONS


def subject_of(cortex: str, topic: str = "*") -> str:
    return f"aura.log.{partition_of(cortex)}.{cortex}.{topic}"


def partition_subjects(partition: int) -> str:
    return f"aura.log.{partition}.>"


def published_mark(partition: int) -> str:
    return f"aura.marks.published.{partition}"


class Address(NamedTuple):
    cortex: str
    topic: str


def address_of(subject: str) -> Address | None:
    parts = subject.split(".")
    if len(parts) == 5 and subject_of(parts[3], parts[4]) == subject:
        return Address(parts[3], parts[4])
    return None
