"""What every reply is built from."""

from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")


class Answer(BaseModel):
    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True, defer_build=True)


class Page(Answer, Generic[T]):
    items: list[T]
    next: str | None = None


class Counted(Page[T], Generic[T]):
    total: int  # on all its pages


class Written(Answer):
    position: int
    id: str | None = None


class Remark(Answer):
    """Who did something, when, and why."""

    event: str
    position: int
    recorded_at: datetime
    by: str
    reason: str | None
    details: dict[str, Any] = {}
    code: str | None = None  # of a reason that a service gave for a step of an action


class Place(Answer):
    """Where in a file."""

    name: str
    file: str | None = None
    part: str | None = None  # an attachment, or a member of an archive
    sheet: str | None = None
    page: int | None = None
    row: int | None = None
    line: int | None = None
    message: int | None = None
    ocr: bool = False  # the page is a picture, and its text was recognised
