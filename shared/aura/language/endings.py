"""Word endings, Russian and English. Two words are one when they can share a stem.

A stemmer must pick one stem and so parts "Иванов" from "Иванова"; keeping every candidate does not.
"""

_RUSSIAN = (
    "а я о е ы и у ю ь й ом ем ой ей ою ею ью ов ев ам ям ах ях ами ями ья ье ьи ьев ьям ьях ьями"
    " ый ий ая яя ое ее ые ие ого его ому ему ым им ую юю ых их ыми ими"
    " ть л ла ло ли ет ут ют ит ат ят ить ил ила ило или ать ал ала ало али"
)
_ENDINGS = frozenset([*_RUSSIAN.split(), "s", "ed", "ing"])
_LONGEST_ENDING = max(map(len, _ENDINGS))
_SHORTEST_STEM = 3
_IRREGULAR = {
    **dict.fromkeys(("дня", "дню", "днем", "дне", "дни", "дней", "дням", "днях", "днями"), "день"),
    **{"лет": "год", "paid": "pay", "sent": "send", "has": "have", "people": "person"},
}


def stems(word: str) -> set[str]:
    """Each stem that a normalized word may have, itself included."""
    found = {word, _IRREGULAR.get(word, word)}
    if not word.isalpha():
        return found
    if word.endswith(("ся", "сь")) and len(word) > 5:
        word = word[:-2]
    for length in range(1, min(_LONGEST_ENDING, len(word) - _SHORTEST_STEM) + 1):
        stem, ending = word[:-length], word[-length:]
        if ending in _ENDINGS:
            found.add(stem)
        if ending in ("ed", "ing"):  # leased, shipped
            found.add(stem[:-1] if stem[-1] == stem[-2] else stem + "e")
        elif ending in ("ies", "ied"):
            found.add(stem + "y")
        elif ending == "es" and stem.endswith(("s", "x", "z", "ch", "sh", "o")):
            found.add(stem)
    # A vowel that drops out: "участок", "участка"; "продавец", "продавца".
    if len(word) > _SHORTEST_STEM and word[-2] in "ое" and word[-1] in "кцлнр":
        found |= {word[:-2] + link + word[-1] for link in ("", "ь", "й")}
    return found
