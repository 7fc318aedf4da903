"""Cursors for lists. Each list has a fixed order as of a position, so an offset into it is stable."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from aura.api import Counted, Page
from aura.errors import Invalid

T = TypeVar("T")


class Slice(NamedTuple):
    offset: int = 0
    limit: int = 100

    def bind(self) -> dict[str, int]:
        """One row more than the page holds shows whether there is a next page."""
        return {"offset": self.offset, "limit": self.limit + 1}

    def page(self, rows: Sequence[T], position: int) -> Page[T]:
        more = len(rows) > self.limit
        return Page(
            items=list(rows[: self.limit]), next=f"{position}.{self.offset + self.limit}" if more else None
        )

    def counted(self, rows: Sequence[T], position: int, total: int) -> Counted[T]:
        page = self.page(rows, position)
        return Counted(items=page.items, next=page.next, total=total)


def read_cursor(cursor: str) -> tuple[int, int]:
    """The position that the first page was read at, and the offset to go on from."""
    position, _, offset = cursor.partition(".")
    if not all(part.isascii() and part.isdigit() and len(part) < 19 for part in (position, offset)):
        raise Invalid("cursor: is not one that a list gave as its `next`")
    return int(position), int(offset)
