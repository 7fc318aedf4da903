import io
import zipfile
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from aura.domain.knowledge.mentions import Names
from aura.errors import TooLarge
from aura.files.all_text import Leftovers
from tests.readers.test_mail import compound, item

NAME = "Олег Даль"
RTF = rb"{\rtf1\ansi\ansicpg1251 x\par \'ce\'eb{\b \'e5\'e3} \'c4\'e0\'eb\'fc\par y}"


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/comments.xml", data)
    return file.getvalue()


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
