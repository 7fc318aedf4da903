"""Months and weekdays, folded, in every grammatical case."""

_ENGLISH = "january february march april may june july august september october november december"
_RUSSIAN = "январ феврал март апрел ма июн июл август сентябр октябр ноябр декабр"
_SHORT = "янв фев мар апр май июн июл авг сен окт ноя дек"

# The nominative, then the genitive, then the rest.
_HARD = ("", "а", "у", "ом", "е")
_ENDINGS = {"март": _HARD, "август": _HARD, "ма": ("й", "я", "ю", "ем", "е")}
_SOFT = ("ь", "я", "ю", "ем", "е")

ENGLISH_MONTHS = {name: month for month, name in enumerate(_ENGLISH.split(), 1)}
RUSSIAN_MONTHS = {
    stem + ending: month
    for month, stem in enumerate(_RUSSIAN.split(), 1)
    for ending in _ENDINGS.get(stem, _SOFT)
}
GENITIVE_MONTHS = frozenset(stem + _ENDINGS.get(stem, _SOFT)[1] for stem in _RUSSIAN.split())
SHORT_MONTHS = {
    **{name[:3]: month for name, month in ENGLISH_MONTHS.items() if month != 5},
    **{name: month for month, name in enumerate(_SHORT.split(), 1) if month != 5},
    **{"sept": 9, "февр": 2, "сент": 9, "нояб": 11},
}
MONTHS = ENGLISH_MONTHS | RUSSIAN_MONTHS | SHORT_MONTHS

_WEEKDAYS = (
    "monday понедельник понедельника понедельнику",
    "tuesday вторник вторника вторнику",
    "wednesday среда среду среды среде",
    "thursday четверг четверга четвергу",
    "friday пятница пятницу пятницы пятнице",
    "saturday суббота субботу субботы субботе",
    "sunday воскресенье воскресенья воскресенью",
)
WEEKDAYS = {word: weekday for weekday, words in enumerate(_WEEKDAYS) for word in words.split()}

# Patterns.
# Text taken from a PDF often splits a raised ending: "15t h".
ORDINAL = r"(?:s ?t|n ?d|r ?d|t ?h|-?(?:ого|его|го|ое|е|му))"
YEAR_WORD = r"(?:год(?:ами|ов|ах|ам|ом|а|у|е|ы)?\b|гг?\b\.?)"
