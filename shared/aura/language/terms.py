"""The terms that keyword search knows a text by."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from aura.language.spelling import marks_apart
from aura.language.text import normal

LONGEST_TERM = 64
SHORTEST_RESTEMMED = 4
# For an alphabet that has no stemmer here, a word's beginning stands in for its stem.
STAND_IN_LETTERS = 6

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff"  # of Indic scripts, which \w leaves out
_RUN = rf"(?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+"
_TOKENS = re.compile(rf"[{_UNSPACED}]+|{_RUN}(?:[-/.,'&]{_RUN})*")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:([ ,])\d{3})(?:\1\d{3})*(?!\d)")
_ENDINGS = re.compile(r"(?:n't|'s|'re|'ve|'ll|'d|'m)$")
_STEMMERS = {
    re.compile("[a-z]+"): Stemmer.Stemmer("english", 0),
    re.compile("[а-я]+"): Stemmer.Stemmer("russian", 0),
}

COMMON = frozenset(
    """a about after all also am an and any are as at be because been before being both but by ca can could
    did do does doing during each for from had has have having he her hers him his how i if in into is it
    its me my of on or our she should so some such than that the their them then there these they this those
    to was we were what when where which while who whom whose why will with wo would you your
    а бы был была были было быть в во вы где да для до его ее ей ему если есть же за зачем и из или им их к
    как какая какие каким какими каких каково какого какое какой каком какому какую кем ко когда кого кому
    которая которого которое которой котором которую которые который которых кто куда ли меня мне мы на над
    нам нас не ни но о об он она они оно от по под почему при про с сколько со так там то тот ты у уже чего
    чем что чтобы эта эти это этого этой этом этот я""".split()  # noqa: SIM905
)
# Forms that no suffix rule leads back to their word.
_FORMS = """become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, deal dealt, draw drew drawn,
    drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown,
    forget forgot forgotten, get got gotten, give gave given, go went gone goes, grow grew grown, hear heard,
    hold held, keep kept, know knew known, lead led, lend lent, lose lost, make made, man men, mean meant,
    meet met, pay paid, person people, rise rose risen, run ran, say said, see saw seen, seek sought,
    sell sold, send sent, speak spoke spoken, spend spent, stand stood, take took taken, teach taught,
    tell told, think thought, win won, withdraw withdrew withdrawn, woman women, write wrote written,
    день дня дню днем дни дней дням днях, человек люди людей людям, год лет"""
_IRREGULAR = {form: forms.split()[0] for forms in _FORMS.split(",") for form in forms.split()}


def stem(word: str) -> str:
    word = _IRREGULAR.get(word, word)
    for letters, stemmer in _STEMMERS.items():
        if letters.fullmatch(word):
            return str(stemmer.stemWord(word))
    return word[:STAND_IN_LETTERS] if word.isalpha() else word


def _term(word: str) -> str:
    """The Russian stemmer takes a surname's suffix for an ending: Смирнов is смирн, and Смирнова смирнов."""
    found = stem(word)
    while "а" <= found[0] <= "я" and SHORTEST_RESTEMMED <= len(shorter := stem(found)) < len(found):
        found = shorter
    return found


@lru_cache(maxsize=100_000)
def _of_token(token: str) -> tuple[str, ...]:
    if re.match(f"[{_UNSPACED}]", token):  # no spaces mark the words, so each pair of signs is one
        return tuple(token[i : i + 2] for i in range(max(1, len(token) - 1)))
    token = _ENDINGS.sub("", token)
    if not token.isascii() and not re.search("[а-я]", token):
        token = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", token)))
    parts = re.split("[-/.,'&]", token)
    # 41/26 is found by 41 too, and by itself far above 47/26.
    whole = ["-".join(parts)] if len(parts) > 1 and re.search(r"[\d&]", token) else []
    return tuple(
        each[:LONGEST_TERM] for each in (*whole, *(_term(p) for p in parts if p and p not in COMMON))
    )


def terms(text: str) -> list[str]:
    """In order, with repeats. Words such as "the" count only where there is nothing else."""
    # Normalising would turn "№41" into the one word "no41".
    text = _ACCENTS.sub("", normal(marks_apart(text).replace("№", " ")))
    tokens = _TOKENS.findall(text)
    found = [term for token in tokens for term in _of_token(token)]
    found += [re.sub(r"\D", "", number[0]) for number in _THOUSANDS.finditer(text)]
    return found or [token[:LONGEST_TERM] for token in tokens]


def is_latin(text: str) -> bool:
    """Whether a model that knows only English can be asked about it."""
    return text.isascii() or not any(sign.isalpha() and sign > "\u024f" for sign in text)
