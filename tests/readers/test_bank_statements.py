import pytest

OURS, SAVINGS, DOLLARS = "40702810900000000001", "40702810900000000002", "40702840900000000003"
THEIRS = "40702810500000000777"


def payment(
    number=15, amount="150000.50", payer=THEIRS, payee=OURS, purpose="НазначениеПлатежа=Аренда за март"
):
    return f"""СекцияДокумент=Платежное поручение
Номер={number}
Дата=03.04.2026
Сумма={amount}
ПлательщикСчет={payer}
Плательщик=ИНН 0123456789 ООО "Вереск"
ПолучательСчет={payee}
Получатель1=АО Пристань
ПолучательИНН=7701234567
{purpose}
КонецДокумента
"""


def statement(*sections, accounts=(OURS,), charset="Windows", end="КонецФайла\n"):
    listed = "".join(f"РасчСчет={each}\n" for each in accounts)
    text = f"1CClientBankExchange\nВерсияФормата=1.03\nКодировка={charset}\n{listed}{''.join(sections)}{end}"
    return text.replace("\n", "\r\n").encode("cp866" if charset == "DOS" else "cp1251")


@pytest.mark.parametrize("charset", ["Windows", "DOS"])
def test_a_payment_is_one_signal_of_its_day_and_account(read, charset):
    found = read("kl_to_1c.txt", statement(payment(), charset=charset))
    (signal,) = found.signals
    assert signal["text"].splitlines() == [
        "Платежное поручение № 15 от 03.04.2026",
        "Сумма: 150000.50 RUB",
        f"Поступление на счёт {OURS}",
        f'Плательщик: ООО "Вереск", ИНН 0123456789, счёт {THEIRS}',
        f"Получатель: АО Пристань, ИНН 7701234567, счёт {OURS}",
        "Назначение платежа: Аренда за март",
    ]
    assert (signal["origin"], signal["occurred_at"], signal["interpret"]) == (
        f"bank:{OURS}",
        "2026-04-03",
        False,
    )
    assert (signal["metadata"]["Номер"], found.failed, found.notices) == ("15", [], [])


@pytest.mark.parametrize(
    "purpose",
    [
        "НазначениеПлатежа1=Аренда за март\nНазначениеПлатежа2=без НДС",
        "НазначениеПлатежа=Аренда за март\nбез НДС",
        "НазначениеПлатежа=Аренда за март без НДС\n"
        "НазначениеПлатежа1=Аренда за март\nНазначениеПлатежа2=без НДС",
    ],
)
def test_a_purpose_in_several_lines_is_read_whole_and_once(read, purpose):
    assert read("s.txt", statement(payment(purpose=purpose))).texts[0].endswith(": Аренда за март без НДС")


def test_overlapping_statements_add_nothing_twice_and_equal_payments_stay_two(read):
    first = {each["id"] for each in read("a.txt", statement(payment(), payment())).signals}
    later = {each["id"] for each in read("b.txt", statement(payment(9), payment(), payment())).signals}
    assert len(first) == 2 and first < later


def test_each_account_speaks_for_its_own_payments_in_its_own_currency(read):
    transfer = payment(payer=OURS, payee=SAVINGS)
    data = statement(
        transfer, transfer, payment(payer=DOLLARS, payee=THEIRS), accounts=(OURS, SAVINGS, DOLLARS)
    )
    assert [
        (each["origin"], each["metadata"]["direction"], each["metadata"]["currency"])
        for each in read("s.txt", data).signals
    ] == [(f"bank:{OURS}", "out", "RUB"), (f"bank:{SAVINGS}", "in", "RUB"), (f"bank:{DOLLARS}", "out", "USD")]


def test_balances_are_kept(read):
    balances = f"СекцияРасчСчет\nДатаНачала=01.04.2026\nДатаКонца=05.04.2026\nРасчСчет={OURS}\n"
    found = read("s.txt", statement(f"{balances}КонечныйОстаток=12.5\nКонецРасчСчет\n"))
    assert found.texts == [f"Остатки по счёту {OURS} с 01.04.2026 по 05.04.2026: конечный остаток 12.50 RUB"]


def test_a_statement_that_is_cut_short_says_so_and_keeps_its_whole_payments(read):
    found = read("s.txt", statement(payment(), payment(16).partition("000.50")[0], end=""))
    assert len(found.signals) == 1
    assert "cut short" in found.failed[0].cause and "breaks off" in found.failed[1].cause


def test_a_bad_amount_stops_no_other_payment(read):
    found = read("s.txt", statement(payment(amount="1,500"), payment(16)))
    assert len(found.signals) == 1 and "is no amount" in found.failed[0].cause


def test_with_a_subject_a_statement_is_a_table(read):
    cells = read("s.txt", statement(payment()), subject="Номер").cells
    assert (cells["15", "сумма"], cells["15", "дата"]) == ("150000.5 RUB", "2026-04-03")
    assert (
        read("s.txt", statement(payment()), map='subject = "Договор"').signals[0]["origin"] == f"bank:{OURS}"
    )


@pytest.mark.parametrize(("charset", "given"), [("Windows", "utf-8"), ("DOS", "ascii"), ("DOS", "utf-16")])
def test_the_charset_that_a_statement_declares_wins_over_the_option(read, charset, given):
    found = read("kl_to_1c.txt", statement(payment(), charset=charset), encoding=given)
    assert (found.failed, found.notices) == ([], []) and "Аренда за март" in found.texts[0]


def test_a_statement_saved_again_in_another_charset_is_read_as_it_now_is(read):
    for now in ("utf-8", "cp866"):
        found = read("kl_to_1c.txt", statement(payment()).decode("cp1251").encode(now))
        assert "Аренда за март" in found.texts[0]
