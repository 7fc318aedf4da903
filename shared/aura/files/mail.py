"""Letters. Each is a signal without the letters that it quotes; each attachment and forward is another."""

import io
import mailbox
import mimetypes
import re
import shutil
from base64 import b64decode
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile
from typing import Any

from PIL import Image

from aura.domain.files import MAX_WHOLE_BYTES, size_text
from aura.errors import Invalid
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
from aura.files.forwards import NO_AUTHOR, UNKNOWN_AUTHOR
from aura.files.mail_bodies import BodyReader, is_body, leaves, payload
from aura.files.mail_flags import Discarded, by_folder, discarded, is_draft, tally
from aura.files.mail_headings import moment_in, name_in
from aura.files.quoted_replies import Forwarded, purpose_of

MIN_DOCUMENT_PIXELS = 500  # on the shorter side of a picture in the text
_MAX_LOGO_PIXELS = 150_000  # in all
_MAX_LOGO_BYTES = 100_000  # of a picture that cannot be measured
_OPENING_BYTES = 4096
_ZONE_SLACK = timedelta(days=1)

_NO_BORDER = "it is a forward that does not mark the forwarded words, so all are stored as its sender's"
_STRAY_OPENING = "what stands before the first line that starts with 'From ' was not read; export it again"
_WHOSE_FILES = "it forwards a letter and has attachments, which are stored as the forwarder's"


class _Letter:
    def __init__(self, source: Source, data: bytes, where: dict[str, int]) -> None:
        self._source, self._where = source, where
        self._message = message_from_bytes(data.removeprefix(BOM_UTF8).lstrip(), policy=policy.default)
        self._reader = BodyReader(source.options.encoding)
        self._notices = self._reader.notices

    def _raw(self, name: str) -> str:
        return next((value for key, value in self._message.raw_items() if key.lower() == name), "")

    def header(self, name: str) -> str:
        if not (text := self._raw(name)).isascii():  # old mailers write it in the body's encoding
            charset = next(filter(None, self._message.get_charsets()), None)
            text = self._reader.decode(text.encode(errors="surrogateescape"), charset)
        return " ".join(str(policy.default.header_factory("comments", " ".join(text.split()))).split())

    def discarded(self) -> Discarded | None:
        if self._source.letter:  # whoever attached it meant it to be read
            return "draft" if is_draft(self.header) else None
        return discarded(self.header)

    def _address(self) -> str:
        """From the header as sent, so that no encoded name can pass for one."""
        bracketed = re.search(r"<([^<>\s]+)>\s*$", sent_from := self._raw("from"))
        if not (address := (bracketed[1] if bracketed else parseaddr(sent_from)[1]).lower()):
            raise Invalid("it has no From header, so it is no letter")
        return address

    def _sent(self) -> str:
        try:
            sent = parsedate_to_datetime(date := self.header("date"))
        except (ValueError, OverflowError):
            outer = self._source.letter
            whose = "the time of the letter around it" if outer else "the file's time"
            self._notices.append(f"it has no readable Date header, and takes {whose}")
            return str(outer["occurred_at"]) if outer else self._source.modified.isoformat()
        if not sent.tzinfo and "-0000" in date:  # UTC, from a sender who does not tell their own zone
            sent = sent.replace(tzinfo=UTC)
        elif not sent.tzinfo:
            self._notices.append("its Date header has no known offset, and was read in the cortex's zone")
        return sent.isoformat()

    def findings(self) -> Findings:
        address, header, outer = self._address(), self.header, self._source.letter
        subject, own_id = header("subject"), header("message-id")
        chain = re.findall(r"<([^<>]+)>", f"{header('references')} {header('in-reply-to')} {own_id}")
        said: dict[str, Any] = {
            "origin": f"mail:{label(address)}",
            "speaker": label(header("from").rpartition("<")[0].strip("\" '") or address),
            "occurred_at": self._sent(),
            "thread": f"mail:{label(chain[0]) if chain else content_id(address, subject)}",
            "echo": False,
        }
        metadata = {key: value for key in ("to", "cc", "message-id") if (value := header(key))}
        if outer:  # anyone can write a letter with any sender, and attach it
            said |= {"origin": outer["origin"], "thread": outer["thread"]}
            metadata |= {"forwarded_by": outer["speaker"], "from": header("from")}
        purpose = purpose_of(subject, "in-reply-to" in self._message)
        voices = self._reader.voices(self._message, purpose, said["speaker"])
        attached = [each for each in leaves(self._message) if not is_body(each) and self._is_wanted(each)]
        signals = []
        if (voices.own or not voices.forwarded) and (text := _joined(subject, voices.own)):
            parts = (address, own_id or header("date"), " ".join(text.split()))
            name = content_id(*parts, outer["origin"]) if outer else content_id(*parts)
            signals.append({"id": f"mail-{name}", **said, "text": text, "metadata": metadata})
        signals += [self._passed_on(each, said) for each in voices.forwarded if each.text]
        if purpose == "forward" and voices.own and not (voices.forwarded or attached):
            self._notices.append(_NO_BORDER)
        if voices.forwarded and attached:
            self._notices.append(_WHOSE_FILES)
        place = self._source.at(**self._where)
        yield from (FileNotice(place, each) for each in dict.fromkeys([*self._notices, *voices.notices]))
        yield from (FoundSignal(place, each) for each in signals)
        for part in attached:
            yield from self._attachment(part, said)

    def _passed_on(self, forwarded: Forwarded, said: dict[str, Any]) -> dict[str, Any]:
        """It keeps the forwarder's origin, since only the forwarder vouches for who wrote it."""
        heading, source = forwarded.heading, self._source
        if not (author := label(name_in(heading.author))):
            self._notices.append(NO_AUTHOR)
        latest = datetime.fromisoformat(said["occurred_at"])
        written = moment_in(heading.date, source.zone, source.options.date_order)
        if not written or written > latest.replace(tzinfo=latest.tzinfo or source.zone) + _ZONE_SLACK:
            self._notices.append("a forwarded letter has no readable date, and takes the time of the forward")
            written = latest
        text = _joined(heading.subject, forwarded.text)
        name = content_id(said["origin"], author, written.isoformat(), " ".join(text.split()))
        metadata = {"forwarded_by": said["speaker"], "from": heading.author, "date": heading.date}
        return said | {
            "id": f"mail-{name}",
            "speaker": author or UNKNOWN_AUTHOR,
            "occurred_at": written.isoformat(),
            "text": text,
            "metadata": {key: label(value) for key, value in metadata.items() if value},
        }

    def _is_wanted(self, part: Message) -> bool:
        """All but the logos. A phone puts a photographed document into the text too."""
        inline = "content-id" in part and part.get_content_disposition() != "attachment"
        if part.get_content_maintype() != "image" or not inline:
            return True
        try:
            width, height = Image.open(io.BytesIO(payload(part))).size
        except (OSError, ValueError, Image.DecompressionBombError):
            return len(payload(part)) > _MAX_LOGO_BYTES
        if min(width, height) < MIN_DOCUMENT_PIXELS and width * height > _MAX_LOGO_PIXELS:
            self._notices.append("a picture in its text was too small for a document, and was not read")
        return min(width, height) >= MIN_DOCUMENT_PIXELS

    def _attachment(self, part: Message, said: dict[str, Any]) -> Iterator[Source]:
        suffix = mimetypes.guess_extension(part.get_content_type()) or ""
        name = part.get_filename() or "attachment"
        with NamedTemporaryFile(dir=self._source.path.parent) as copy:
            copy.write(_bytes(part))
            copy.flush()
            yield self._source.inner(
                Path(copy.name),
                name + suffix if "." not in name or suffix == ".eml" != name[-4:] else name,
                letter=said,
                where=self._where,
                declared_charset=part.get_content_charset(),
            )


def _joined(subject: str, text: str) -> str:
    return "\n\n".join(filter(None, [subject, text]))


def _bytes(part: Message) -> bytes:
    if part.get_content_type() != "message/rfc822" or not isinstance(inner := part.get_payload(0), Message):
        return payload(part)
    data = inner.as_bytes(policy=policy.default.clone(refold_source="none"))
    return b64decode(data) if str(part["content-transfer-encoding"]).lower() == "base64" else data


def letter_in(source: Source, data: bytes) -> Findings:
    letter = _Letter(source, data, {})
    if kind := letter.discarded():
        yield FileNotice(source.where, tally(Counter([kind])))
    else:
        yield from letter.findings()


def eml(source: Source) -> Findings:
    yield Format("e-mail")
    yield from letter_in(source, source.whole())


@contextmanager
def _mailbox(path: Path) -> Iterator[tuple[mailbox.mbox, bool]]:
    """And whether any text stands before the first letter. The library would pass over that in silence,
    and over the whole first letter if an editor put a byte-order mark before it.
    """
    with path.open("rb") as file, NamedTemporaryFile(dir=path.parent) as copy:
        head = file.read(_OPENING_BYTES)
        if head.startswith(BOM_UTF8):
            file.seek(len(BOM_UTF8))
            shutil.copyfileobj(file, copy)
            copy.flush()
            path, head = Path(copy.name), head.removeprefix(BOM_UTF8)
        with closing(mailbox.mbox(path, create=False)) as box:
            yield box, not re.match(rb"(\s*\n)?From ", head)


def mbox(source: Source) -> Findings:
    yield Format("mbox")
    left_out = Counter[Discarded]()
    # Apple Mail exports a folder as Drafts.mbox/mbox.
    named = PurePath(source.address).parent if source.name == "mbox" else PurePath(source.name)
    folder = by_folder([named.stem])
    with _mailbox(source.path) as (box, has_stray_opening):
        if not (count := len(box)):
            raise Invalid("it holds no letter: no line starts with 'From '")
        if has_stray_opening:
            yield ReadFailure(source.at(line=1), _STRAY_OPENING)
        for number, key in enumerate(box.iterkeys(), 1):
            try:
                if len(data := box.get_file(key).read(MAX_WHOLE_BYTES)) == MAX_WHOLE_BYTES:
                    raise Invalid(f"the letter is over {size_text(MAX_WHOLE_BYTES)}")
                letter = _Letter(source, re.sub(rb"(?m)^>(>*From )", rb"\1", data), {"message": number})
                if kind := folder or letter.discarded():
                    left_out[kind] += 1
                else:
                    yield from letter.findings()
            except (ValueError, LookupError, AttributeError, RecursionError) as error:
                yield ReadFailure(source.at(message=number), str(error)[:200])
            yield ReadProgress(number / count)
    if left_out:
        yield FileNotice(source.where, tally(left_out))
