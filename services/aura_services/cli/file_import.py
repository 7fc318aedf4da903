"""Sends files to the gateway, and reports on them. A bad file stops no other."""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from aura import Cortex, CortexError
from aura.api import Column, FileReport, Place
from aura.domain.knowledge.claim_text import place_text
from aura.errors import Invalid
from aura.language.text import clean, shortened
from aura_services.cli.backlog import days_of_reading, spread_over
from aura_services.cli.folders import WATCH_SECONDS, FolderWatch, FoundFile, files_under
from aura_services.cli.options import print_json, safe, say

MOST_SHOWN = 50


@dataclass
class ImportReport:
    new: int = 0
    known: int = 0
    claims: int = 0
    ticks: int = 0
    failures: int = 0
    failed: list[dict[str, str]] = field(default_factory=list)
    notices: list[dict[str, str]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)
    position: int = 0
    days: int | None = None  # that the daily budget will spread the reading over

    def add(self, path: str, file: FileReport) -> None:
        def at(place: Place) -> str:
            return place_text(place.model_copy(update={"name": path}))

        for count in ("new", "known", "claims", "ticks", "failures"):
            setattr(self, count, getattr(self, count) + getattr(file, count))
        self.failed += [{"place": at(each.place), "cause": each.cause} for each in file.failed]
        self.notices += [{"place": at(each.place), "text": each.text} for each in file.notices]
        self.files.append(file.model_copy(update={"name": path}))
        self.position = max(self.position, file.position)

    def as_json(self) -> dict[str, Any]:
        files = [each.model_dump(mode="json", exclude={"failed", "notices"}) for each in self.files]
        return asdict(self) | {"files": files}


def create_if_missing(cortex: Cortex) -> None:
    try:
        cortex.describe()
    except CortexError as error:
        if error.status == 404:
            cortex.configure()
        elif error.status != 403:  # a producer may send, and not read
            raise


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def import_files(cortex: Cortex, files: Sequence[FoundFile], options: dict[str, Any]) -> ImportReport:
    report = ImportReport(skipped=[clean(str(each.path)) for each in files if each.skipped])
    files, done = [each for each in files if not each.skipped], 0
    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("", total=sum(_size(each.path) for each in files))

        def advance(start: int, size: int, share: float) -> None:
            bar.update(task, completed=start + share * size)

        for each in files:
            name, size = clean(str(each.path)), _size(each.path)
            bar.update(task, completed=done, description=safe(shortened(clean(each.path.name), 40)))
            own: Any = options | {"map": options["map"] or (None if options["subject"] else each.map)}
            try:
                report.add(name, cortex.ingest(each.path, progress=partial(advance, done, size), **own))
            except CortexError as error:
                if error.status not in (413, 422):
                    raise
                report.failures += 1
                report.failed.append({"place": name, "cause": error.detail})
            done += size
    report.days = days_of_reading(cortex, report.ticks, stored=not options["dry_run"])
    return report


def _predicate(column: Column) -> str:
    return f"{column.predicate} ({column.cardinality} {column.type})"


def _show_reading(file: FileReport) -> None:
    say(f"{file.name}: {file.format}; {file.new} new, {file.known} already known", "bold")
    for table in file.tables:
        sheet = f"sheet {table.place.sheet}: " if table.place.sheet else ""
        say(f"  {sheet}subject {table.subject}, origin {table.origin}, as of {table.as_of:%Y-%m-%d %H:%M %Z}")
        for each in table.columns:
            say(f"    {each.header} → {_predicate(each)}{', new' * each.declared_now}")
    for signal in file.sample:
        about = ", ".join(str(signal[key]) for key in ("occurred_at", "speaker", "origin") if key in signal)
        say(f"  “{shortened(' '.join(signal['text'].split()), 160)}”")
        say(f"    {about}", "dim")
        for claim in signal.get("claims", ())[:12]:
            value = (
                claim["value"]["name"]
                if isinstance(claim["value"], dict) and "name" in claim["value"]
                else claim["value"]
            )
            period = "".join(
                f" {word} {claim[f'valid_{word}']}" for word in ("from", "to") if f"valid_{word}" in claim
            )
            say(f"    {claim['subject']['name']}: {claim['predicate']} = {value}{period}", "cyan")


def show(report: ImportReport, dry_run: bool) -> None:
    for file in report.files:
        declared = [each for table in file.tables for each in table.columns if each.declared_now]
        if dry_run and file.format:
            _show_reading(file)
        elif declared:
            say(f"Declared {', '.join(map(_predicate, declared))}.")
    for notice in report.notices[:MOST_SHOWN]:
        say(f"{notice['place']}: {notice['text']}", "yellow")
    if report.skipped:
        names = ", ".join(Path(each).name for each in report.skipped[:5]) + ", …" * (len(report.skipped) > 5)
        say(f"Skipped {len(report.skipped)} of kinds that are not read: {names}", "dim")
    for failure in report.failed[:MOST_SHOWN]:
        say(f"{failure['place']}: {failure['cause']}", "red")
    if max(len(report.failed), len(report.notices)) > MOST_SHOWN:
        say("There are more; --json lists them.", "dim")
    say(f"{report.new} new, {report.known} already known, {report.failures} failed. Claims: {report.claims}.")
    if report.ticks or dry_run:
        say(f"Ticks for the model to read the new texts: about {report.ticks}.")
    if (report.days or 0) > 1:
        say(spread_over(report.days), "yellow")
    if dry_run:
        say("Nothing was stored.")


def once(cortex: Cortex, paths: Sequence[Path], options: dict[str, Any], as_json: bool) -> bool:
    if not (files := files_under(paths)):
        raise Invalid(f"there is no file in {', '.join(map(str, paths))}")
    report = import_files(cortex, files, options)
    if as_json:
        print_json(report.as_json())
    else:
        show(report, options["dry_run"])
    return not report.failures


def follow(cortex: Cortex, paths: Sequence[Path], options: dict[str, Any], as_json: bool) -> None:
    watch, outage = FolderWatch(paths), None
    print("Watching; Ctrl-C ends it.", file=sys.stderr)
    while files := watch.changed():
        try:
            report = import_files(cortex, files, options)
        except CortexError as error:
            if error.status < 500:
                raise
            if outage != (outage := error.detail):
                print(f"{safe(outage)}; trying again.", file=sys.stderr)
            time.sleep(3 * WATCH_SECONDS)
            continue
        watch.done(files)
        outage = None
        if as_json:
            print(json.dumps(report.as_json(), ensure_ascii=False), flush=True)
        else:
            show(report, options["dry_run"])
