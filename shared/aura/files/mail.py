"""Letters. Each is a signal without the letters that it quotes, and each attachment is another."""

import mailbox
import mimetypes
import re
from collections.abc import Iterator
from contextlib import closing
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from aura.domain.files import MAX_WHOLE_BYTES, size_text
from aura.errors import Invalid
from aura.files.encodings import decoded
from aura.files.findings import (
    FileNotice,
    Findings,
    Format,
    FoundSignal,
    ReadFailure,
    ReadProgress,
    Source,
    content_id,
    label,
)
from aura.files.markup import visible_text
from aura.files.quoted_replies import own_html, own_words, quotes_earlier

_OFTEN_WRONG = (None, "us-ascii", "iso-8859-1")


def _text(data: bytes, charset: str | None) -> str:
    return decoded(data, None if charset in _OFTEN_WRONG else charset)


def _header(letter: Message, name: str) -> str:
    """Old mailers write headers in the bytes of the body's encoding."""
    raw = next((value for key, value in letter.raw_items() if key.lower() == name), "")
    charset = next(filter(None, letter.get_charsets()), None)
    text = _text(raw.encode(errors="surrogateescape"), charset)
    return " ".join(str(policy.default.header_factory("comments", " ".join(text.split()))).split())


def _leaves(part: Message) -> Iterator[Message]:
    """Of a text that comes in several forms, the plain one."""
    inner = part.get_payload()
    if part.get_content_maintype() != "multipart" or not isinstance(inner, list):
        yield part
        return
    children = [each for each in inner if isinstance(each, Message)]
    if part.get_content_subtype() != "alternative":
        yield from (leaf for child in children for leaf in _leaves(child))
        return
    forms = [list(_leaves(child)) for child in children]
    bodies = [[each for each in form if _is_body(each) and _bytes(each).strip()] for form in forms]
    yield from next(filter(None, bodies), ())
    yield from (each for form in forms for each in form if not _is_body(each))


def _is_body(part: Message) -> bool:
    attached = part.get_filename() or part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not attached


def _bytes(part: Message) -> bytes:
    if part.get_content_type() == "message/rfc822" and isinstance(inner := part.get_payload(0), Message):
        return inner.as_bytes(policy=policy.default.clone(refold_source="none"))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _body(part: Message, subject: str, in_reply: bool) -> str:
    text = _text(_bytes(part), part.get_content_charset())
    is_html = part.get_content_subtype() == "html"
    quotes = quotes_earlier(subject, in_reply, visible_text(text) if is_html else text)
    if is_html:
        text = visible_text(own_html(text) if quotes else text)
    elif str(part.get_param("format")).lower() == "flowed":
        text = re.sub(r"(?<!^--) \n(?=[^>\n])", " ", text, flags=re.MULTILINE)
    return own_words(text) if quotes else text.strip()


def _letter(source: Source, data: bytes, where: dict[str, int]) -> Findings:
    letter = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    # The address comes from the header as sent, so that no encoded name can pass for one.
    sent_from = next((value for key, value in letter.raw_items() if key.lower() == "from"), "")
    bracketed = re.search(r"<([^<>\s]+)>\s*$", sent_from)
    address = (bracketed[1] if bracketed else parseaddr(sent_from)[1]).lower()
    if not address:
        raise Invalid("it has no From header, so it is no letter")
    subject, own_id = _header(letter, "subject"), _header(letter, "message-id")
    try:
        sent = parsedate_to_datetime(_header(letter, "date"))
    except ValueError:
        sent = source.modified
        yield FileNotice(source.at(**where), "it has no readable Date header, and takes the file's time")
    chain = re.findall(
        r"<([^<>]+)>", f"{_header(letter, 'references')} {_header(letter, 'in-reply-to')} {own_id}"
    )
    said: dict[str, Any] = {
        "origin": f"mail:{label(address)}",
        "speaker": label(_header(letter, "from").rpartition("<")[0].strip("\" '") or address),
        "occurred_at": sent.isoformat(),
        "thread": f"mail:{label(chain[0]) if chain else content_id(address, subject)}",
        "echo": False,
    }
    parts = list(_leaves(letter))
    bodies = [_body(each, subject, "in-reply-to" in letter) for each in parts if _is_body(each)]
    if text := "\n\n".join(filter(None, [subject, *bodies])):
        name = content_id(address, own_id or _header(letter, "date"), " ".join(text.split()))
        metadata = {key: value for key in ("to", "cc", "message-id") if (value := _header(letter, key))}
        yield FoundSignal(
            source.at(**where), {"id": f"mail-{name}", **said, "text": text, "metadata": metadata}
        )
    for part in parts:
        if _is_body(part) or (part.get_content_maintype() == "image" and part["content-id"]):
            continue
        suffix = mimetypes.guess_extension(part.get_content_type()) or ""
        name = part.get_filename() or "attachment"
        with NamedTemporaryFile(dir=source.path.parent) as copy:
            copy.write(_bytes(part))
            copy.flush()
            whole_name = name + suffix if "." not in name or suffix == ".eml" != name[-4:] else name
            yield source.inner(Path(copy.name), whole_name, letter=said, where=where)


def eml(source: Source) -> Findings:
    yield Format("e-mail")
    yield from _letter(source, source.whole(), {})


def mbox(source: Source) -> Findings:
    yield Format("mbox")
    with closing(mailbox.mbox(source.path, create=False)) as box:
        if not (count := len(box)):
            raise Invalid("it holds no letter: no line starts with 'From '")
        for number, key in enumerate(box.iterkeys(), 1):
            try:
                if len(data := box.get_file(key).read(MAX_WHOLE_BYTES)) == MAX_WHOLE_BYTES:
                    raise Invalid(f"the letter is over {size_text(MAX_WHOLE_BYTES)}")
                yield from _letter(source, re.sub(rb"(?m)^>(>*From )", rb"\1", data), {"message": number})
            except (ValueError, LookupError, AttributeError, RecursionError) as error:
                yield ReadFailure(source.at(message=number), str(error)[:200])
            yield ReadProgress(number / count)
