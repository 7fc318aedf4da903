"""Importing files, and mending what could not be read."""

import base64

from playwright.sync_api import expect

from tests.harness.browser import downloaded, go, look, open_from_menu, press, submit
from tests.harness.peers import Status
from tests.harness.phrases import believed
from tests.harness.servers import PROJECT

DROP = """(zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, data] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(data), (sign) => sign.charCodeAt(0))], name));
    }
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, files):
    page.locator(".drop").evaluate(
        DROP, [(name, base64.b64encode(data).decode()) for name, data in files.items()]
    )


def test_a_folder_is_chosen_by_keyboard_and_finished_is_said_only_when_true(cortex, model, visit):
    model.script_documents(cortex, Status(401, "bad key"))
    page = visit()
    open_from_menu(page, "Files")
    with page.expect_file_chooser() as chooser:
        # Playwright begins to listen in the background, and a key that comes first is missed.
        look(page, "no-files")
        page.get_by_role("button", name="Choose a folder").focus()
        page.keyboard.press("Enter")
    chooser.value.set_files(PROJECT / "examples" / "agency")
    open_from_menu(page, "Mind")
    expect(page.locator("main .banner")).to_contain_text("the model is paused")
    expect(page.locator("main .banner")).to_contain_text("401")
    open_from_menu(page, "Files")
    verdict = page.locator(".uploads").get_by_role("status")
    expect(verdict).to_have_text("The files are stored, but not all texts have been read.")
    waiting = cortex.overview(after="head").texts_waiting
    expect(page.locator(".topbar")).to_contain_text(f"Texts waiting for the model: {waiting}")
    assert believed(cortex, "Договор 41/26", "rent", valid_at="2026-04-15")[0] == "disputed"
    page.reload()
    expect(page.locator(".uploads")).to_contain_text("of 11")
    look(page, "files")

    for file in cortex.files():
        if file.waiting and file.name != "lease-17.md":
            cortex.undo_import(file.id)
    page.get_by_role("link", name="lease-17.md").last.click()
    press(page, "Undo the import")
    submit(page, {"Reason": "The wrong folder."})
    expect(page.locator("main")).to_contain_text("undone")
    open_from_menu(page, "Files")
    expect(verdict).to_have_text("Finished.")


def test_a_table_is_mapped_in_russian_and_its_80_bad_rows_are_all_shown(cortex, visit):
    cortex.load_predicates("contracts")
    rows = [f"Договор {n}/26;03.04.26;ООО «Вереск»;{'480 000,5' if n < 20 else 'много'}" for n in range(100)]
    table = "\n".join(["Объект;Действует с;Арендатор;Арендная плата", *rows]).encode()
    page = visit("Анна", locale="ru-RU")
    go(page, "files")
    drop(page, {"сделки.csv": table})
    page.get_by_label("О чём каждая строка").select_option("Объект")
    page.get_by_label("Действует с: назначение").select_option("valid_from")
    expect(page.locator(".setup .banner.bad")).to_contain_text("03.04.26")
    page.get_by_label("03.04.26 означает").select_option("dmy")
    page.get_by_label("Арендная плата: валюта").select_option("RUB")
    first = page.locator(".preview tbody tr").first
    expect(first).to_contain_text("03.04.2026")
    expect(first).to_contain_text("480 000,50 ₽")
    expect(page.locator(".setup .banner.bad")).to_contain_text("Не читается: 80")
    look(page, "mapping-ru")
    assert not list(cortex.files(after="head"))
    press(page, "Загрузить таблицу")
    expect(page.locator(".uploads")).to_contain_text("Файлов с ошибками: 1.")
    assert believed(cortex, "Договор 1/26", "tenant", valid_at="2026-04-03", after="head") == (
        "held",
        ["ООО «Вереск»"],
    )

    page.get_by_role("link", name="сделки.csv").first.click()
    failures = page.locator("section", has=page.get_by_role("heading", name="Ошибки"))
    look(page, "file-ru")
    for last in (25, 50, 75):
        expect(failures.locator(".pager")).to_contain_text(f"{last} из 80")
        failures.get_by_role("link", name="Следующая страница").click()
    expect(failures.locator("tbody tr").last).to_contain_text("строка 101")
    assert downloaded(page, "Оригинал").read_bytes() == table

    press(failures, "Настроить таблицу")
    page.get_by_label("03.04.26 означает").select_option("mdy")
    expect(first).to_contain_text("04.03.2026")
    press(page, "Отменить прежнюю загрузку и загрузить так")
    expect(page.locator(".uploads .badge.bad")).to_have_count(2)
    (stretch,) = cortex.timeline("Договор 1/26", "rent", after="head", valid_at="2026-12-01")
    assert [str(claim.valid_from.date()) for claim in stretch.values[0].claims] == ["2026-03-04"]


def test_nothing_fails_or_is_dropped_in_silence(cortex, visit):
    cortex.configure(daily_ticks=0)
    page = visit("Анна", locale="ru-RU")
    go(page, "files")
    drop(page, {"скан.pdf": b"%PDF-1.4 cut", "песня.mp3": b"ID3", "t.csv": b"a,b\n1,2"})
    report = page.locator(".uploads")
    expect(report.locator("tr", has_text="скан.pdf")).to_contain_text("повреждён")
    expect(report.locator("tr", has_text="песня.mp3")).to_contain_text("Не прочитан")
    expect(report).not_to_contain_text("Error")
    page.reload()
    assert page.warned
    expect(report.locator("tr", has_text="t.csv")).to_contain_text("Не отправлен")
    look(page, "failures-ru")
    go(page, "import", known="2030-01-01")
    expect(page.get_by_text("только в настоящем").last).to_be_visible()
    expect(page.locator(".drop")).to_have_count(0)


def test_a_wrong_encoding_is_mended_on_the_files_page(cortex, visit, tmp_path):
    (tmp_path / "note.txt").write_bytes("Плата — 900 руб.".encode("windows-1251"))
    file = cortex.ingest(tmp_path / "note.txt", encoding="utf-8", interpret=False).file
    page = visit()
    go(page, "file", id=file)
    press(page, "Choose the encoding")
    submit(page, {"Encoding": "windows-1251"})
    expect(page.locator(".uploads")).to_contain_text("new: 1")
    assert [each.text for each in cortex.signals(after="head")] == ["Плата — 900 руб."]
