import io
import struct
import zipfile
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from aura.domain.knowledge.mentions import Names
from aura.errors import TooLarge
from aura.files.all_text import Leftovers

NAME = "Олег Даль"
RTF = rb"{\rtf1\ansi\ansicpg1251 x\par \'ce\'eb{\b \'e5\'e3} \'c4\'e0\'eb\'fc\par y}"


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/comments.xml", data)
    return file.getvalue()


def compound(tree):
    """An OLE file of under 64 KB, whose streams are each under 4 KB. A storage is a dict."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_chain = [["Root Entry", 5, free, free, 0, 0]], bytearray(), []

    def chained(table, count):
        start = len(table)
        table += [*range(start + 1, start + count), end][:count]
        return start if count else end

    def add(storage, parent):
        for name, content in storage.items():
            entries.append(entry := [name, 1, parent[3], free, 0, 0])
            parent[3] = len(entries) - 1
            if isinstance(content, dict):
                add(content, entry)
            else:
                entry[1], entry[4:] = 2, (chained(small_chain, -(-len(content) // 64)), len(content))
                small.extend(content + bytes(-len(content) % 64))

    def stored(data, filler=b"\0"):
        sectors.extend(data + filler * (-len(data) % 512))
        return chained(chain, -(-len(data) // 512))

    add(tree, entries[0])
    chain, sectors = [0xFFFFFFFD], bytearray()
    entries[0][4:] = stored(small), len(small)
    table = stored(struct.pack(f"<{len(small_chain)}I", *small_chain), b"\xff")
    rows = (
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, *rest)
        for name, kind, *rest in entries
    )
    places = (0, 1, stored(b"".join(rows)), 0, 4096, table, -(-len(small_chain) // 128), end, 0, 0)
    header = struct.pack("<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, *places)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff") + sectors


def item(values, header=32, ansi=None):
    """The streams of Outlook's properties, by their ids."""
    streams, table = {}, bytes(header)
    for tag, value in values.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x40 if value >> 32 else 3, tag, 0, value)
        elif isinstance(value, str):
            streams[f"__substg1.0_{tag:04X}001{'E' if ansi else 'F'}"] = value.encode(ansi or "utf-16-le")
        else:
            streams[f"__substg1.0_{tag:04X}{'000D' if isinstance(value, dict) else '0102'}"] = value
    return streams | {"__properties_version1.0": table}


def mailed(to="b@example.com", attachment=b"nothing"):
    mail = EmailMessage()
    mail["From"], mail["Cc"] = "a@example.com", to
    mail.add_attachment(attachment, "application", "octet-stream")
    return b"From a Mon Jan  5 10:00:00 2026\n" + mail.as_bytes()


@pytest.mark.parametrize(
    "data",
    [
        *(f"Отчёт: {NAME}".encode(each) for each in ("utf-8", "utf-16", "cp1251", "koi8-r")),
        NAME.encode("ascii", "backslashreplace"),
        NAME.encode("ascii", "xmlcharrefreplace"),
        zipped("<w:t>Ол</w:t><w:t>ег Даль</w:t>"),
        zipped(f"<c>x</c><c>{NAME}</c><c>y</c>"),
        mailed() + mailed(to=f"{NAME} <o@example.com>"),
        mailed(attachment=zipped(f'<w:del w:author="{NAME}"/>')),
        RTF,
        rb"{\rtf1 " + "".join(rf"\u{ord(each)}\'3f" for each in NAME).encode() + b"}",
        compound(item({0x1009: compress(RTF)})),
        compound({"__attach_version1.0_#00000000": item({0x3701: zipped(NAME)}, 8)}),
        compound({"WordDocument": b"\0" + f"\r{NAME}\r".encode("utf-16-le")}),
        compound({"Workbook": b"\0\x09\x00\x01" + NAME.encode("utf-16-le")}),
        zipped("<text:p>x</text:p><text:p>Ол<text:span>ег</text:span><text:s/>Даль</text:p>"),
    ],
    ids=lambda data: str(len(data)),
)
def test_a_name_is_found_wherever_a_file_keeps_it(data):
    for name, held in ((NAME, True), ("Анна Берг", False)):
        assert any(map(Names([name]).occur_in_long, Leftovers(10**6).texts(data))) == held


def test_what_would_unpack_past_the_room_is_refused():
    with pytest.raises(TooLarge):
        list(Leftovers(10**5).texts(zipped(bytes(10**6))))
