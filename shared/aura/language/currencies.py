"""ISO 4217 codes, and the signs and words that stand for them. Keys are folded."""

_CODES = """
AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN BYR
BZD CAD CDF CHE CHF CHW CLF CLP CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP
GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF
KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN
NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP
SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD USN UYI UYU UYW UZS
VED VES VND VUV WST XAF XAG XAU XCD XCG XDR XOF XPD XPF XPT YER ZAR ZMW ZWG ZWL
"""
_FINE = "BHD IQD JOD KWD LYD OMR TND CLF UYW XAG XAU XDR XPD XPT"
_ALSO_WORDS = "ALL AMD BAM BOB COP CRC CUP GEL MAD MOP PEN PHP RON SOS SVC TOP"

# Russian banks still print RUR, the code from before 1998.
CODES: dict[str, str] = {code.lower(): code for code in _CODES.split()} | {"rur": "RUB"}
# Three digits after the point are an ordinary fraction in these.
FINELY_DIVIDED = frozenset(_FINE.split())
# "TOP 10" and "PHP 8" are no amounts.
ALSO_WORDS = frozenset(_ALSO_WORDS.lower().split())
# In prose, only these count in lower case too.
FAMILIAR = frozenset({"usd", "eur", "rub", "rur", "gbp", "chf", "cny", "jpy", "kzt", "byn", "uah"})

SIGNS: dict[str, str] = {
    **{"$": "USD", "€": "EUR", "£": "GBP", "₽": "RUB", "₸": "KZT", "₴": "UAH", "₹": "INR", "₺": "TRY"},
    **{"₩": "KRW", "₪": "ILS", "₾": "GEL", "֏": "AMD", "₼": "AZN", "฿": "THB", "₫": "VND"},
    **{"us$": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD"},
    **{"s$": "SGD", "r$": "BRL", "mx$": "MXN", "nt$": "TWD", "jp¥": "JPY", "cn¥": "CNY"},
}
DOLLARS = frozenset({"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP", "COP"})

_HARD = ("", "а", "у", "ом", "е", "ы", "ов", "ам", "ами", "ах")
_SOFT = ("ь", "я", "ю", "ем", "е", "и", "ей", "ям", "ями", "ях")
_FEMININE = ("а", "ы", "е", "у", "ой", "", "ам", "ами", "ах")


def _forms(stem: str, endings: tuple[str, ...] = ("", "s")) -> list[str]:
    return [stem + ending for ending in endings]


def _of(country: str, nouns: list[str]) -> list[str]:
    return [f"{country}{ending} {noun}" for ending in ("ий", "их", "ого") for noun in nouns]


_ROUBLE, _DOLLAR, _POUND = _forms("рубл", _SOFT), _forms("доллар", _HARD), _forms("фунт", _HARD)
_WORDS = {
    "RUB": [*_ROUBLE, *_of("российск", _ROUBLE), "руб", "р", *_forms("ruble"), *_forms("rouble")],
    "BYN": [*_of("белорусск", _ROUBLE), "бел. руб", *_forms("belarusian ruble")],
    "USD": [
        *_DOLLAR,
        *(f"{word} сша" for word in (*_DOLLAR, "долл.", "долл")),
        *("долл", *_forms("dollar"), *_forms("us dollar"), *_forms("u.s. dollar")),
    ],
    "CAD": [*_of("канадск", _DOLLAR), *_forms("canadian dollar")],
    "AUD": [*_of("австралийск", _DOLLAR), *_forms("australian dollar")],
    "EUR": ["евро", *_forms("euro")],
    "GBP": [*_POUND, *(f"{word} стерлингов" for word in _POUND), *_forms("pound"), "pounds sterling"],
    "CHF": [*_of("швейцарск", _forms("франк", _HARD)), *_forms("swiss franc")],
    "CNY": [*_forms("юан", _SOFT), *_of("китайск", _forms("юан", _SOFT)), "yuan", "rmb"],
    "JPY": [*_forms("иен", _FEMININE), *_forms("йен", _FEMININE), "yen"],
    "KZT": ["тенге", "тг", "tenge"],
    "UAH": [*_forms("гривн", _FEMININE), "гривен", "грн", *_forms("hryvnia")],
}
NAMES: dict[str, str] = {word: code for code, words in _WORDS.items() for word in words}

_KOPECKS = ("коп", "копеек", *_forms("копейк", ("а", "и", "у", "е", "ой", "ами")))
# The hundredth parts, each with the currencies that have it.
HUNDREDTHS: dict[str, frozenset[str]] = {
    **dict.fromkeys(_KOPECKS, frozenset({"RUB", "BYN", "UAH"})),
    **dict.fromkeys([*_forms("kopeck"), *_forms("kopek")], frozenset({"RUB", "BYN", "UAH"})),
    **dict.fromkeys([*_forms("цент", _HARD), *_forms("cent")], DOLLARS | {"EUR"}),
    **dict.fromkeys([*_forms("пенс", _HARD), "pence"], frozenset({"GBP"})),
}
CURRENCIES: dict[str, str] = CODES | SIGNS | NAMES
