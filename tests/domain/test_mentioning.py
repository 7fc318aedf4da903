import pytest

from aura.domain.knowledge.mentions import Names
from aura.language.spelling import folded


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("ООО «Ёлочный двор»", "счёт от елочного двора", True),
        ("Иванов", "передайте Иванову", True),
        ("Иванов", "передайте Ивану", False),
        ("Алексей Смирнов", "паспорт Алексея Смирнова", True),
        ("Сергей Белый", "с Сергеем Белым", True),
        ("Андрей Кузнец", "у Андрея Кузнеца", True),
        ("Дмитрий Толстой", "о Дмитрии Толстом", True),
        ("Мария Белая", "с Марией Белой", True),
        ("Любовь Ким", "с Любовью Ким", True),
        ("Наталья Орлова", "с Натальей Орловой", True),
        ("Лев Ким", "письмо Льва Кима", True),
        ("Павел Орлов", "Орлову Павлу", True),
        ("Павел Орлов", "в лице Павла Ильича Орлова", True),
        ("Орлов Павел Ильич", "звонил Павел Орлов", True),
        ("Павел Орлов", "Павел и Орлов", False),
        ("Павел Орлов", "Павел Петров, Иван Орлов", False),
        ("Anna Berg", "Berg, Anna", True),
        ("Anna Berg", "Anna K. Berg", True),
        ("Anna Berg", "Anna Lind and Olof Berg", False),
        ("Договор 41/26", "по договору 41/26", True),
        ("Договор 41/26", "по договору 47/26", False),
        ("Lease 17", "Lease 170 ends", False),
        ("Ann", "the annual report", False),
        ("Will Smith", "Jane Smith will come", False),
        ("Happy Ltd", '{"note": "ask\\nHappy"}', True),
        ("张伟", "请联系张伟先生", True),
    ],
)
def test_a_name_is_found_in_its_cases_and_not_inside_other_words(name, text, named):
    names = Names([name])
    assert names.occur_in(text) == named == names.occur_in_long(f"{'filler ' * 100}{text}")
    assert not named or any(clue in folded(text) for clue in names.clues)
