"""Outlook's .msg files. Each is written out as the letter that it was, and then read as any other."""

import codecs
import io
import mimetypes
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, message_from_string
from email.encoders import encode_base64
from email.header import Header
from email.message import Message
from email.mime.base import MIMEBase
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import format_datetime
from enum import IntEnum

import olefile
from compressed_rtf import decompress

from aura.domain.files import MAX_DEPTH
from aura.errors import Invalid
from aura.files.encodings import charset_of, declared_charset
from aura.files.findings import FileNotice, Findings, Format, Source
from aura.files.mail import letter_in
from aura.files.mail_bodies import BodyReader
from aura.files.rtf import rtf_text
from aura.files.wrapped_html import html_in_rtf


class Tag(IntEnum):
    """Property ids, from MS-OXPROPS."""

    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    DELIVERY_TIME = 0x0E06
    FLAGS = 0x0E07
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    REFERENCES = 0x1039
    IN_REPLY_TO = 0x1042
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    ATTACHED_DATA = 0x3701
    SHORT_FILENAME = 0x3704
    FILENAME = 0x3707
    MIME_TYPE = 0x370E
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


_UNSENT = 0x8
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_CODE_PAGES = {20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso2022-jp", 51932: "euc-jp"}
_ANSI_PAGES = (874, 932, 936, 949, 950, *range(1250, 1259))
_PROPERTIES = "__properties_version1.0"
# The bytes before the first entry of the properties' stream.
_TOP_HEADER, _EMBEDDED_HEADER, _PART_HEADER = 32, 24, 8


def _encoding(page: int) -> str | None:
    with suppress(LookupError):
        name = f"iso8859-{page - 28590}" if 28590 < page < 28606 else _CODE_PAGES.get(page, f"cp{page}")
        return codecs.lookup(name).name
    return None


class _Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(self, file: olefile.OleFileIO, path: str, header: int, encoding: str = "cp1252") -> None:
        self.file, self.path, self.encoding = file, path, encoding
        table = self._stream(_PROPERTIES)[header:]
        entries = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self._fixed = {tag: value & 0xFFFFFFFF if kind == 3 else value for kind, tag, _, value in entries}

    def _stream(self, name: str) -> bytes:
        exists = self.file.get_type(self.path + name) == olefile.STGTY_STREAM
        return bytes(self.file.openstream(self.path + name).read()) if exists else b""

    def number(self, tag: Tag) -> int:
        return int(self._fixed.get(tag, 0))

    def binary(self, tag: Tag, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{tag:04X}{kind}")

    def text(self, tag: Tag) -> str:
        wide = self.binary(tag, "001F").decode("utf-16-le", "replace")
        return (wide or self.binary(tag, "001E").decode(self.encoding, "replace")).rstrip("\0")

    def parts(self, prefix: str) -> list["_Storage"]:
        paths = ("/".join(each) for each in self.file.listdir(streams=False, storages=True))
        own = (each for each in paths if each.startswith(self.path + prefix))
        direct = sorted(each for each in own if "/" not in each[len(self.path) :])
        return [_Storage(self.file, f"{each}/", _PART_HEADER, self.encoding) for each in direct]


def _encoded(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isascii() else Header(text, "utf-8").encode()


def _mailbox(name: str, address: str) -> str:
    return f"{_encoded(name)} <{'-'.join(address.split())}>".strip() if address else _encoded(name)


class _Converter:
    def __init__(self, given: str | None) -> None:
        self._given, self._reader = given, BodyReader(given)
        self.notices = self._reader.notices

    def letter(self, item: _Storage, depth: int = 0) -> Message:
        if depth > MAX_DEPTH:
            raise Invalid(f"it has letters over {MAX_DEPTH} deep; save them one by one")
        self._settle_encoding(item)
        attached = (self._attachment(each, depth) for each in item.parts("__attach_version1.0_"))
        letter = MIMEMultipart(_subparts=[self._body(item), *filter(None, attached)])
        for name, value in self._headers(item).items():
            if value:
                letter[name] = value
        return letter

    def _settle_encoding(self, item: _Storage) -> None:
        """Once for all of its 8-bit texts, since a name is too short to tell by."""
        tags = (Tag.SUBJECT, Tag.BODY, Tag.SENDER_NAME, Tag.AUTHOR_NAME, Tag.DISPLAY_TO)
        sample = b" ".join(item.binary(each, "001E").rstrip(b"\0") for each in tags)
        internet = item.number(Tag.INTERNET_CODE_PAGE)
        page = item.number(Tag.CODE_PAGE) or (internet if internet in _ANSI_PAGES else 0)
        declared = _encoding(page) if page else None
        if sample.isascii():
            item.encoding = declared or self._given or item.encoding
            return
        charset = charset_of(io.BytesIO(sample), declared, self._given)
        item.encoding = charset.name
        self.notices += filter(None, [charset.doubt])

    def _headers(self, item: _Storage) -> dict[str, str]:
        """Those with which it travelled, where it has them. A letter of one's own has only properties."""
        raw = item.text(Tag.TRANSPORT_HEADERS).strip()
        sent = message_from_string(raw.partition("\n")[2] if raw.startswith("Microsoft Mail") else raw)
        travelled = {
            name.lower(): " ".join(str(value).split())
            for name, value in reversed(sent.items())
            if str(value).isascii() and not name.lower().startswith(("content-", "mime-"))
        }
        ticks = item.number(Tag.SUBMIT_TIME) or item.number(Tag.DELIVERY_TIME)
        own = {
            "from": "" if "from" in travelled else self._sender(item),
            "date": format_datetime(_EPOCH + timedelta(microseconds=ticks // 10)) if ticks else "",
            "to": self._recipients(item, 1) or _encoded(item.text(Tag.DISPLAY_TO)),
            "cc": self._recipients(item, 2) or _encoded(item.text(Tag.DISPLAY_CC)),
            "message-id": _encoded(item.text(Tag.MESSAGE_ID)),
            "references": _encoded(item.text(Tag.REFERENCES)),
            "in-reply-to": _encoded(item.text(Tag.IN_REPLY_TO)),
            "x-unsent": "1" if item.number(Tag.FLAGS) & _UNSENT and "received" not in travelled else "",
        }
        subject = _encoded(item.text(Tag.SUBJECT)) or travelled.get("subject", "")
        return own | travelled | {"subject": subject}

    def _sender(self, item: _Storage) -> str:
        name = item.text(Tag.AUTHOR_NAME) or item.text(Tag.SENDER_NAME)
        tags = [Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS]
        if item.text(Tag.SENDER_NAME) in (name, "") or not any(map(item.text, tags)):  # not a secretary
            tags += [Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS]
        addresses = [each for each in map(item.text, tags) if each]
        if smtp := next((each for each in addresses if "@" in each), None):
            return _mailbox(name, smtp)
        if not addresses:
            return ""
        self.notices.append("it has no e-mail address of its sender, whose Exchange name is its origin")
        return _mailbox(name, addresses[0].encode("ascii", "backslashreplace").decode())

    def _recipients(self, item: _Storage, kind: int) -> str:
        return ", ".join(
            _mailbox(each.text(Tag.DISPLAY_NAME), each.text(Tag.SMTP_ADDRESS) or each.text(Tag.ADDRESS))
            for each in item.parts("__recip_version1.0_")
            if each.number(Tag.RECIPIENT_TYPE) == kind
        )

    def _body(self, item: _Storage) -> Message:
        plain, html = item.text(Tag.BODY), item.text(Tag.HTML)
        if data := item.binary(Tag.HTML).rstrip(b"\0"):
            declared = _encoding(item.number(Tag.INTERNET_CODE_PAGE) or -1) or declared_charset(data)
            html = self._reader.decode(data, declared)
        if not html and (packed := item.binary(Tag.RTF)):
            try:
                rtf = bytes(decompress(packed)).rstrip(b"\0")
            except Exception as error:  # the library raises nothing narrower
                self.notices.append(f"its formatted text is damaged, so only the plain was read ({error})")
                rtf = b""
            if rtf and not (html := html_in_rtf(rtf)) and not (plain and rb"\fromtext" in rtf[:200]):
                seen = rtf_text(rtf)
                plain = seen.text if seen.text.strip() or seen.notices else plain
                self.notices += seen.notices
        forms = [MIMEText(text, form, "utf-8") for form, text in (("plain", plain), ("html", html))]
        return MIMEMultipart("alternative", _subparts=forms)

    def _attachment(self, item: _Storage, depth: int) -> Message | None:
        name = item.text(Tag.FILENAME) or item.text(Tag.SHORT_FILENAME) or item.text(Tag.DISPLAY_NAME)
        inner = f"{item.path}__substg1.0_{Tag.ATTACHED_DATA:04X}000D/"
        part: Message
        if item.file.exists(inner + _PROPERTIES):
            embedded = _Storage(item.file, inner, _EMBEDDED_HEADER, item.encoding)
            part = MIMEMessage(self.letter(embedded, depth + 1))
        elif data := item.binary(Tag.ATTACHED_DATA):
            kind = mimetypes.guess_type(name)[0] or item.text(Tag.MIME_TYPE)
            if kind.startswith("multipart/signed"):  # the whole letter, as it was signed
                return message_from_bytes(data)
            known = kind in mimetypes.types_map.values() and not kind.startswith(("message", "multipart"))
            part = MIMEBase(*(kind if known else "application/octet-stream").split("/"))
            part.set_payload(data)
            encode_base64(part)
        else:
            self.notices.append(f"its attachment {name[:100]!r} is a link or an OLE object, and was not read")
            return None
        if content_id := item.text(Tag.CONTENT_ID):
            part["Content-ID"] = _encoded(content_id)
        filename = ("utf-8", "", " ".join(name.split()) or "attachment")
        part.add_header("Content-Disposition", "inline" if content_id else "attachment", filename=filename)
        return part


def msg(source: Source) -> Findings:
    yield Format("Outlook message")
    source.require_modest()
    converter = _Converter(source.options.encoding)
    with source.path.open("rb") as raw:
        if raw.read(len(olefile.MAGIC)) != olefile.MAGIC:
            raise Invalid("it is no Outlook message; if it is a letter in text, name it .eml")
        with olefile.OleFileIO(raw) as file:
            if not file.exists(_PROPERTIES):
                raise Invalid("it is an Office file, but no Outlook message")
            item = _Storage(file, "", _TOP_HEADER)
            if (kind := item.text(Tag.MESSAGE_CLASS)).lower().startswith(("ipm.contact", "ipm.task")):
                raise Invalid(f"it is an Outlook item of the kind {kind[:60]}, and no letter")
            data = converter.letter(item).as_bytes()
    yield from (FileNotice(source.where, each) for each in dict.fromkeys(converter.notices))
    yield from letter_in(source, data)
