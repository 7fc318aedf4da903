import pytest
from pydantic import ValidationError


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Договор;Плата\nА-1;100 руб.", each) for each in ("cp1251", "koi8-r", "cp866", "utf-16")),
        ("name,rent\nA,£100\nB,200 €", "cp1252"),
        ("名前,年齢\n佐藤太郎,30", "shift_jis"),
        ("Το ενοίκιο είναι 500", "cp1253"),
    ],
)
def test_text_reads_the_same_in_any_usual_encoding(read, text, encoding):
    assert read("a.txt", text.encode(encoding)).texts == [text]


def test_a_declared_charset_wins_and_the_option_settles_the_rest(read):
    assert read("a.html", '<meta charset="iso-8859-5">Да'.encode("iso8859-5"), encoding="cp1251").texts == [
        "Да"
    ]
    assert read("a.txt", "ИТОГО".encode("cp1251"), encoding="windows-1251").texts == ["ИТОГО"]
    assert read("a.txt", "ИТОГО".encode("utf-8-sig"), encoding="windows-1251").texts == ["ИТОГО"]
    with pytest.raises(ValidationError, match="no known encoding"):
        read("a.txt", "x", encoding="rot13")


def test_a_doubtful_encoding_is_told_of_and_a_damaged_file_is_refused(read):
    assert "--encoding" in read("a.txt", "ИТОГО К ОПЛАТЕ".encode("cp1251")).notices[0]
    whole = "Арендная плата внесена\n".encode() * 50
    found = read("a.txt", whole[:500] + b"\xff" + whole[500:])
    assert not found.items and "--encoding" in found.failed[0].cause
