import pytest


def say(cortex, *signals):
    cortex.send_many([{"id": str(number), "interpret": False, **each} for number, each in enumerate(signals)])


def found(cortex, query, **times):
    return [hit.signal for hit in cortex.search(query, **times).items]


@pytest.mark.parametrize("query", ["счет", "договоры аренда", "елочного двора"])
def test_russian_is_found_in_any_case_and_with_or_without_yo(cortex, query):
    say(cortex, {"text": "Счёт по договору аренды выставлен ООО «Ёлочный двор»"}, {"text": "Иное письмо"})
    assert found(cortex, query) == ["0"]


def test_a_rare_word_outweighs_a_common_one_and_later_text_changes_no_past_ranking(cortex):
    say(cortex, {"text": "The guarantor signed."}, *[{"text": "Lease, lease, lease."}] * 5)
    then, ranking = cortex.position, cortex.search("lease guarantor")
    cortex.send_many([{"text": "A guarantor.", "interpret": False}] * 30)
    assert (ranking.items[0].signal, cortex.search("lease guarantor", known_at=then)) == ("0", ranking)


def test_a_month_in_the_query_is_understood_and_an_invoice_number_is_no_year(cortex):
    say(cortex, *({"text": "Обещали скидку", "occurred_at": f"2025-0{month}-10"} for month in (4, 5, 6)))
    hits = cortex.search("что обещали в мае 2025")
    assert (hits.dates, hits.items[0].signal, cortex.search("счёт 2031").dates) == (["2025-05"], "1", [])


def test_an_answer_is_found_through_its_question_and_its_speaker(cortex):
    turns = [("Lada", "Which floor is the office on?"), ("Mark", "The third."), ("Lada", "Thanks.")]
    say(cortex, *({"thread": "chat", "speaker": speaker, "text": text} for speaker, text in turns))
    assert (found(cortex, "office floor"), found(cortex, "Mark")[0]) == (["0", "1", "2"], "1")
