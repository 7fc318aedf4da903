"""What the user sees while something is fetched. All on stderr: stdout belongs to `--json`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def working(title: str, total_bytes: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a bar for one step, and yield the function that advances it by a number of bytes."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        console.print(f"{title} ...", markup=False, highlight=False, soft_wrap=True)
    columns = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()]
    if total_bytes:
        columns += [progress.DownloadColumn(), progress.TransferSpeedColumn()]
    with progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=console,
        disable=not console.is_terminal,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(title, total=total_bytes)
        yield lambda count: bar.advance(task, count)
        bar.update(task, total=total_bytes or 1, completed=total_bytes or 1)
