from datetime import UTC, datetime, timedelta
from typing import get_args

import pytest

from aura.adapters.apprise_urls import destination
from aura.adapters.secrets import Vault
from aura.domain.notices.channels import Told
from aura.domain.notices.wording import MAX_BODY_CHARACTERS, Kind, News, notice
from aura.errors import Invalid

CONSOLE, LINK = "https://aura.example.com/", "https://aura.example.com/#/inbox?cortex=sales"


def at(seconds):
    return datetime(2026, 3, 2, tzinfo=UTC) + timedelta(seconds=seconds)


def test_without_content_a_notice_has_only_counts_and_the_link():
    news = {"contradiction": News(1400, ["Lease 9"]), "approval": News(1, ["pay Anna"])}
    assert notice("sales", news, False, CONSOLE) == (
        "AURA sales: 1 action waits for approval, and more",
        f"1 action waits for approval\n1,400 new contradictions\n\n{LINK}",
    )


def test_a_users_text_stays_one_line_and_mentions_nobody():
    body = notice("sales", {"overdue": News(3, ["Pay\r\nThe model is paused @everyone"])}, True, CONSOLE).body
    assert body.splitlines()[1:3] == ["- Pay The model is paused ＠everyone", "- and 2 more"]


def test_details_give_way_before_a_count_or_the_link():
    body = notice("sales", dict.fromkeys(get_args(Kind), News(9, ["word " * 99] * 9)), True, CONSOLE).body
    assert len(body) <= MAX_BODY_CHARACTERS
    assert body.endswith(LINK)
    assert body.count("- and 8 more") == len(get_args(Kind))


def test_news_is_gathered_from_its_first_piece():
    told = Told(position=5).saw(True, 6, [], at(0)).saw(True, 9, [], at(50))
    assert (told.position, told.is_due(60, at(59)), told.is_due(60, at(60))) == (5, False, True)


def test_news_that_was_dealt_with_meanwhile_is_not_sent():
    told = Told(position=5).saw(True, 6, [], at(0)).saw(False, 9, [], at(50))
    assert (told.position, told.is_due(60, at(600))) == (9, False)


def test_a_failure_keeps_the_news_and_waits_ever_longer():
    told = Told(position=5).saw(True, 6, [], at(0)).failed("no", at(60)).failed("no", at(120))
    assert (told.position, told.is_due(60, at(239)), told.is_due(60, at(240))) == (5, False, True)
    assert told.delivered(6, [], at(240)).failing is None


def test_a_pause_is_news_again_only_after_it_has_ended():
    told = Told().delivered(1, ["model"], at(0))
    assert told.saw(False, 1, ["model"], at(1)).pauses == {"model"}
    assert told.saw(False, 1, [], at(2)).pauses == set()


@pytest.mark.parametrize(
    "url",
    [
        "tgram://123456789:wombat_wombat/12345",
        "slack://T1JJ3T3L2/A1BRTD4JD/wombatwombatwombatwombat/#desk",
        "mailtos://desk:wombat@example.com?to=team@example.com",
        "jsons://example.com/hooks/wombat?+X-Key=wombat",
    ],
)
def test_a_listed_url_hides_its_secret(url):
    shown = destination(url, Vault(None, "sales")).shown_url
    assert shown.startswith(url.partition("//")[0])
    assert "wombat" not in shown


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("pigeon://wombat", "does not know this service"),
        ("tgram://wombat", "malformed"),
        ("tgram://${NOT_SET}/1", "the secret NOT_SET is not set"),
        ("tgram://123456789:wombat/1?Template=notes.json", "would read a file"),
        ("syslog://", "on the server itself"),
        ("json://example.com/a\nb", "line break"),
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url, cause):
    with pytest.raises(Invalid, match=cause) as caught:
        destination(url, Vault(None, "sales"))
    assert "wombat" not in caught.value.detail
