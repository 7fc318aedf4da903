"""The words of a notice."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from aura.language.text import shortened

Kind = Literal["expiring", "approval", "expired", "unknown", "contradiction", "overdue", "model", "mailbox"]

MAX_DETAILS = 5  # of each kind
MAX_DETAIL_CHARACTERS = 160
MAX_BODY_CHARACTERS = 1800  # the chat services cut a message at 2,000 or more

_HEADINGS: dict[Kind, tuple[str, str]] = {  # the most urgent first
    "expiring": ("1 approval is about to expire", "{} approvals are about to expire"),
    "approval": ("1 action waits for approval", "{} actions wait for approval"),
    "expired": ("1 action has expired", "{} actions have expired"),
    "unknown": ("1 action has an unknown outcome", "{} actions have an unknown outcome"),
    "contradiction": ("1 new contradiction", "{} new contradictions"),
    "overdue": ("1 obligation is overdue", "{} obligations are overdue"),
    "model": ("The model is paused", "The model is paused"),
    "mailbox": ("1 mailbox is paused", "{} mailboxes are paused"),
}


class News(NamedTuple):
    total: int
    details: Sequence[str] = ()  # content, about the first few


class Message(NamedTuple):
    title: str
    body: str


def _as_text(detail: str) -> str:
    """One line, with nothing that a chat would take for a mention."""
    printable = "".join(each if each.isprintable() else " " for each in detail)
    return shortened(" ".join(printable.split()).replace("@", "＠"), MAX_DETAIL_CHARACTERS)


def _heading(kind: Kind, total: int) -> str:
    return _HEADINGS[kind][total > 1].format(f"{total:,}")


def _body(news: Mapping[Kind, News], details: int, link: str) -> str:
    lines = []
    for kind in filter(news.__contains__, _HEADINGS):
        total, shown = news[kind].total, news[kind].details[:details]
        lines += [_heading(kind, total), *(f"- {_as_text(each)}" for each in shown)]
        if 0 < len(shown) < total:
            lines.append(f"- and {total - len(shown):,} more")
    return "\n".join([*lines, "", link])


def _link(console: str, cortex: str) -> str:
    return f"{console.rstrip('/')}/#/inbox?cortex={cortex}"


def notice(cortex: str, news: Mapping[Kind, News], with_content: bool, console: str) -> Message:
    """Details give way before a count or the link does."""
    details, link = MAX_DETAILS if with_content else 0, _link(console, cortex)
    while len(body := _body(news, details, link)) > MAX_BODY_CHARACTERS and details:
        details -= 1
    first = next(filter(news.__contains__, _HEADINGS))
    more = ", and more" if len(news) > 1 else ""
    return Message(f"AURA {cortex}: {_heading(first, news[first].total)}{more}", body)


def trial_notice(cortex: str, console: str) -> Message:
    return Message(f"AURA {cortex}: a test", f"Notices will come here.\n\n{_link(console, cortex)}")
