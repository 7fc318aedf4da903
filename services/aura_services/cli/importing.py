"""Sends what the readers find, in batches. A bad line or file stops no other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from aura import Cortex, CortexError
from aura.domain.signals import MAX_SIGNALS_IN_LIST
from aura.readers.files import Read, Unread, files_under, read_file

BATCH_CHARACTERS = 2_000_000


@dataclass
class Report:
    new: int = 0
    known: int = 0
    failed: list[dict[str, str]] = field(default_factory=list)
    position: int = 0


def import_files(cortex: Cortex, paths: Iterable[Path], origin: str | None) -> Report:
    report, may_read = Report(), True
    try:
        cortex.describe()
    except CortexError as error:
        if error.status == 404:
            cortex.configure()
        elif error.status == 403:  # a producer may send, and not read
            may_read = False
        else:
            raise
    for batch in _batches((each for path in files_under(paths) for each in read_file(path, origin)), report):
        _send(cortex, batch, report)
    if may_read:
        cortex.audit(commits=1)  # waits for the last write to be projected
    report.position = cortex.position
    return report


def _batches(found: Iterable[Read | Unread], report: Report) -> Iterator[list[Read]]:
    batch, size = list[Read](), 0
    for each in found:
        if isinstance(each, Unread):
            report.failed.append(each._asdict())
            continue
        own = len(str(each.signal))
        if batch and (len(batch) == MAX_SIGNALS_IN_LIST or size + own > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(each)
        size += own
    if batch:
        yield batch


def _send(cortex: Cortex, batch: list[Read], report: Report) -> None:
    try:
        receipts = cortex.send_many([each.signal for each in batch])
    except CortexError as error:
        if "index" not in error.problem and error.status != 413:
            raise
        if len(batch) > 1:
            _send(cortex, batch[: len(batch) // 2], report)
            _send(cortex, batch[len(batch) // 2 :], report)
        elif error.status == 409 and batch[0].named_by_content:  # the same text under another file name
            report.known += 1
        else:
            report.failed.append(
                {"place": batch[0].place, "cause": error.problem.get("signal_detail", error.detail)}
            )
        return
    report.known += sum(receipt.duplicate for receipt in receipts)
    report.new += sum(not receipt.duplicate for receipt in receipts)
