"""Checking a document against the facts read from it."""

from playwright.sync_api import expect

from tests.harness.browser import downloaded, go, look, open_from_menu, press, submit
from tests.harness.contracts import Reader
from tests.harness.phrases import believed, eventually
from tests.harness.servers import PROJECT

CONTRACTS = PROJECT / "examples" / "agency" / "contracts"
FIRMS = [f"Общество с ограниченной ответственностью «{name}»" for name in ("Речной Двор", "Вереск")]
FRAMES = {
    "OFFICE LEASE": ["January 2026", "Harbour Estates Ltd", "Larkspur Studio Ltd"],
    "ДОГОВОР АРЕНДЫ": ["января 2026", *FIRMS],
}
TERMS = {
    "start_date": ["1 February 2026", "1 февраля 2026"],
    "term": ["two (2) years"],
    "rent": ["2,100", "480 000"],
    "area": ["140", "860,5"],
    "notice_period": ["ninety (90)", "60 (шестьдесят)"],
    "late_fee": ["0.05", "0,2"],
}
SELECT = """(paper, words) => {
    const texts = document.createTreeWalker(paper, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.data.includes(words));
    const at = texts.currentNode.data.lastIndexOf(words);
    getSelection().setBaseAndExtent(texts.currentNode, at, texts.currentNode, at + words.length);
}"""


def fact(page, term):
    return page.locator(".fact", has=page.get_by_text(term, exact=True)).first


def test_a_lawyer_checks_a_lease_by_keyboard_while_a_colleague_watches(cortex, model, visit):
    cortex.configure(timezone="Europe/Moscow")
    cortex.load_predicates("contracts")
    model.script_documents(cortex, Reader(FRAMES, TERMS))
    for name in ("lease-17.md", "Договор 41-26.docx"):
        cortex.ingest(CONTRACTS / name)
    eventually(lambda: not cortex.overview(after="head").status.waiting)
    anna, boris = visit(), visit("Борис", locale="ru-RU")
    expect(anna.locator("td .unconfirmed").first).to_be_visible()
    go(anna, "inbox", tab="proposals")
    expect(anna.locator("article", has_text="Last day for notice")).to_contain_text("end date, less 90 days")
    open_from_menu(anna, "Review")
    look(anna, "documents")
    go(boris, "documents", q="договор №41/26")
    expect(boris.locator("td strong")).to_have_text(["Договор аренды № 41/26"])
    anna.get_by_role("link", name="17").click()
    expect(anna.locator(".fact[aria-current]")).to_contain_text("unconfirmed")
    boris.goto(anna.url)

    for _ in range(5):
        anna.keyboard.press("c")
        expect(anna.locator(".fact[aria-current]")).to_contain_text("unconfirmed")
    expect(boris.locator(".fact.confirmed")).to_have_count(5)
    fact(anna, "Rent").click()
    row = anna.locator(".paper tr", has=anna.locator("mark.current", has_text="2,100"))
    expect(row.locator("td")).to_have_text(
        ["1", "1 February 2026", "31 January 2027", "2,100"], use_inner_text=True
    )
    expect(row).to_be_in_viewport()
    assert anna.locator(".paper").text_content() == cortex.signal(anna.url.partition("id=")[2]).text
    look(anna, "review")
    anna.keyboard.press("e")
    anna.keyboard.type("plenty\n")
    expect(anna.get_by_role("dialog").get_by_role("alert")).to_contain_text("The right value: 'plenty'")
    anna.keyboard.press("Escape")
    expect(anna.get_by_role("dialog", include_hidden=True)).to_have_count(0)
    anna.keyboard.press("e")
    anna.keyboard.type("2150 EUR")
    look(anna, "correct")
    anna.keyboard.press("Enter")
    expect(fact(anna, "Rent")).to_contain_text("€2,100 €2,150")
    expect(fact(anna, "Rent")).to_contain_text("corrected by Anna")
    anna.keyboard.press("ArrowDown")
    anna.keyboard.press("d")
    submit(anna)
    expect(anna.locator(".fact.dropped")).to_contain_text("dropped by Anna")
    anna.keyboard.press("r")
    expect(anna.locator(".fact.dropped")).to_have_count(0)

    anna.locator(".paper").evaluate(SELECT, "Ireland")
    expect(anna.get_by_role("button", name="Add from the selection")).to_be_visible()
    anna.keyboard.press("a")
    submit(anna, {"Term": "Governing law"})
    expect(fact(boris, "Применимое право")).to_contain_text("Irelandподтверждено")
    assert believed(cortex, "Lease 17", "governing_law", after="head") == ("held", ["Ireland"])
    assert downloaded(anna, "The original").read_bytes() == (CONTRACTS / "lease-17.md").read_bytes()

    boris.keyboard.press("n")
    expect(boris.locator("h1")).to_contain_text("41/26")
    expect(fact(boris, "Площадь")).to_contain_text("860,5")
    expect(fact(boris, "Арендная плата")).to_contain_text("с 01.02.2026")
    fact(boris, "Арендная плата").click()
    expect(boris.locator("mark.current", has_text="480 000")).to_be_in_viewport()
    look(boris, "review-ru")
    boris.locator("body").dispatch_event("keydown", {"key": "с", "code": "KeyC"})
    expect(fact(boris, "Арендная плата")).to_have_class("fact confirmed")


def test_a_refused_reading_is_entered_by_hand_at_the_very_words_selected(cortex, visit):
    cortex.configure(daily_ticks=0)
    cortex.load_predicates("contracts")
    text = "📎 Lease 9: the rent is 900 EUR.\r\nTerm | Sum | Note\r\nDeposit | 900 EUR | "
    cortex.send(id="note", origin="mail", text=text)
    wrong = {
        "signal": "note",
        "subject": "Lease 9",
        "predicate": "deposit",
        "value": "1 EUR",
        "quote": "900 EUR",
    }
    cortex.commit_tick(cortex.view().view, [{"kind": "claim", **wrong}])
    page = visit(locale="ru-RU")
    go(page, "source", id="note")
    expect(page.locator(".refusal")).to_contain_text("Обеспечительный платёж: 1 EUR")
    expect(page.locator(".refusal p")).to_contain_text("Значение: ")
    page.locator(".paper table").evaluate(SELECT, "900 EUR")
    expect(page.get_by_role("button", name="Добавить из выделенного")).to_be_visible()
    look(page, "refusal-ru")
    press(page, "Внести вручную")
    submit(page, {"Значение": "900 EUR", "О ком": "Lease 9"})
    expect(page.locator(".refusal")).to_have_count(0)
    (added,) = cortex.review("note", after="head").facts
    assert (added.claim.predicate, added.claim.evidence[0].start) == ("deposit", text.rindex("900 EUR"))
