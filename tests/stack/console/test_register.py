"""The register and the payments, for an agency with 2,000 contracts."""

from datetime import UTC, datetime, timedelta

import openpyxl
from playwright.sync_api import expect

from tests.harness.browser import downloaded, downloaded_rows, go, look, open_from_menu, press, submit
from tests.harness.phrases import state

TENANTS = ["Larkspur Studio Ltd", "ООО «Вереск»", "Kite & Anchor LLP", "Northgate Dental", "Bellwether Books"]
TENANTS += [
    "ООО «Луч»",
    "Copper Kettle Café",
    "Meridian Freight",
    "Oakhurst Legal",
    "Pinewood Labs",
    "Tern Media",
]
LANDLORDS = ["Harbour Estates Ltd", "Riverside Yard Ltd", "Mill Lane Holdings"]
LAST_MONTH = (datetime.now(UTC).date().replace(day=1) - timedelta(days=1)).replace(day=1)


def rent_of(number):
    return 900 + number * 37 % 4000


def lease(number):
    terms = {
        "tenant": TENANTS[number % len(TENANTS)],
        "landlord": LANDLORDS[0 if number <= 600 else 1 + number % 2],
        "rent": f"{rent_of(number)} EUR",
        "end_date": f"{2027 + number % 4}-{1 + number % 12:02}-28",
    }
    about = {"subject": f"Lease {number:04}", "valid_from": "2026-01-01"}
    return [about | {"predicate": name, "value": value} for name, value in terms.items()]


def with_contracts(cortex):
    cortex.configure(daily_ticks=0)
    cortex.load_predicates("contracts")
    claims = [claim for number in range(1, 2001) for claim in lease(number)]
    paid = [
        {
            "subject": f"Lease {n:04}",
            "predicate": "payment",
            "value": f"{rent_of(n) * (2 if n <= 1880 else 1)} EUR",
            "valid_from": str(LAST_MONTH),
        }
        for n in range(1, 1961)
    ]
    cortex.send(origin="crm", occurred_at="2026-01-01", claims=claims)
    cortex.send(origin="bank", claims=paid)
    state(cortex, "accounting", "Lease 0003", "rent", "1100.5 EUR", valid_from="2026-01-01")
    assert cortex.register("rent").total == 2000


def test_two_people_work_in_a_register_of_2000_contracts(cortex, visit):
    with_contracts(cortex)
    anna, boris = visit(), visit("Борис", locale="ru-RU")
    press(anna, "Track rents")
    submit(anna, {"Count from": str(LAST_MONTH), "Payment day": "5"})
    total = sum(map(rent_of, range(1, 2001))) - rent_of(3)
    expect(anna.locator(".tile", has_text="Rent, in total")).to_contain_text(
        f"€{total:,}disputed, and left out: 1"
    )
    expect(anna.locator(".pager")).to_have_text("1–50 of 2,000")
    expect(anna.locator(".month", has_text=f"{LAST_MONTH:%b}")).to_contain_text("overdue: 40 of 2,000")
    expect(boris.locator("tr", has_text="Lease 0003")).to_contain_text("1 100,50 €")
    expect(boris.locator(".month").first).to_be_visible()
    look(boris, "register-ru")

    press(anna, "Columns")
    for name in ("Deposit", "Start date"):
        anna.get_by_role("checkbox", name=name).first.uncheck()
    anna.get_by_role("checkbox", name="Deposit").last.uncheck()
    submit(anna)
    press(anna, "Filter")
    submit(anna, {"Column": "End date", "Condition": "≤", "Value": "2027-03-31"})
    ending = [n for n in range(1, 2001) if n % 12 == 0]
    expect(anna.locator(".pager")).to_have_text(f"1–50 of {len(ending)}")
    anna.get_by_role("link", name="Rent", exact=True).click()
    expect(anna.locator("tbody tr").first).to_contain_text(f"Lease {min(ending, key=rent_of):04}")
    press(anna, "Save the view")
    submit(anna, {"Name": "Ending by March"})
    assert len(downloaded_rows(anna, "CSV")) == 1 + len(ending)
    with downloaded(anna, "Excel").open("rb") as file:
        assert openpyxl.load_workbook(file).active.max_row == 1 + len(ending)

    boris.get_by_role("link", name="Ending by March").click()
    expect(boris.locator(".chip")).to_have_text("Дата окончания ≤ 31.03.2027")
    boris.get_by_label("Группировка").select_option("landlord")
    expect(boris.locator("tr", has_text=LANDLORDS[0]).locator("td").nth(1)).to_have_text("50")
    look(boris, "groups-ru")
    boris.get_by_role("link", name=LANDLORDS[0]).click()
    expect(boris.locator("h1")).to_have_text(LANDLORDS[0])
    go(boris, "entity", subject=LANDLORDS[0], connections=12)
    expect(boris.locator(".pager")).to_have_text("551–600")
    expect(boris.get_by_role("button", name="Следующая страница")).to_be_disabled()

    go(anna, "register", columns=["tenant", "landlord", "rent", "end_date"], sum="rent")
    expect(anna.locator(".month").first).to_be_visible()
    look(anna, "register")
    go(anna, "due")
    look(anna, "months")
    anna.get_by_role("link", name="40", exact=True).first.click()
    expect(anna.locator("tbody tr")).to_have_count(40)
    press(anna.locator("tr", has_text="Lease 1961"), "Close it")
    submit(anna, {"Outcome": "Waived", "Reason": "A rent holiday."})
    expect(anna.locator("tbody tr")).to_have_count(39)
    look(anna, "overdue")
    assert downloaded_rows(anna, "Export CSV")[1][0].startswith(f"5 {LAST_MONTH:%b}")
    open_from_menu(anna, "Register")
    anna.get_by_role("searchbox").fill("1961")
    anna.keyboard.press("Enter")
    expect(anna.locator("tbody tr")).to_have_count(1)
    press(anna, "Filter")
    anna.get_by_label("Column").select_option("rent")
    anna.get_by_label("Value").fill("a lot")
    anna.keyboard.press("Enter")
    expect(anna.get_by_role("dialog").get_by_role("alert")).to_contain_text("a lot")
