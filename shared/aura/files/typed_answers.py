"""Answers that were typed inside a quoted letter, and are told from it only by a colour or a tag."""

import colorsys
import re
from collections.abc import Sequence
from itertools import takewhile

from PIL import ImageColor

from aura.files.mail_lines import BodyLine

TAKEN = "words in its quoted letter were taken for the sender's answers, by their colour or tag; check them"
UNTOLD = (
    "it may have answers typed inside the quoted letter, which cannot be told from it and were left out;"
    " see the original"
)

SIGN_OFF = re.compile(
    r"\s*(--\s*$|[-_=*]{5,}|((best|kind|warm|with) )*regards\b|(yours )?sincerely|best,|best wishes|cheers\b"
    r"|(thanks|thank you|спасибо),?\s*$|с уважением|с наилучшими|sent from |get outlook|отправлено (с|из) "
    r"|this (e-?mail|message)\b|confidential|disclaimer|you received this|(это|данное) (сообщение|письмо))",
    re.IGNORECASE,
)
VERDICT = re.compile(
    r"(yes|no|ok|okay|agreed?|confirmed|correct|fine|sure|approved|да|нет|ок|хорошо|верно|соглас(ен|на|ны)"
    r"|подтвержда\w+)\b",
    re.IGNORECASE,
)
_HUES = {
    "red|красн": (335, 385), "orange|оранжев": (15, 50), "green|зел[её]н": (70, 175),
    "blue|син(?:им|ем|ий)|голуб": (175, 260), "purple|фиолетов": (260, 335),
}  # fmt: skip
_ANNOUNCED = re.compile(
    r"\b(answer|comment|repl[yi]|respon[sd]|remark|note|ответ|коммент|замечани|отвеча)\w*[^.\n]{0,60}"
    r"\b(below|ниже|внизу|в письме|в теле)|\b(see|см\.?|смотри\w*) (below|ниже)|\b(below|ниже)\b.{0,30}"
    r"\b(answer|comment|ответ|коммент)|\bin-?line\b|\b(по тексту|в тексте|цветом|красным|синим|зел[её]ным)\b"
    r"|\bin (red|blue|green|orange|purple|bold|caps|capitals|colou?r)\b",
    re.IGNORECASE,
)


def announces_answers(note: str) -> bool:
    return bool(_ANNOUNCED.search(note))


def _hue(colour: str) -> int | None:
    """None for black and greys, which are ordinary text."""
    try:
        red, green, blue = ImageColor.getrgb(colour)[:3]
    except ValueError:
        return None
    if max(red, green, blue) - min(red, green, blue) < 48:
        return None
    return round(360 * colorsys.rgb_to_hsv(red, green, blue)[0])


def _colours(letter: Sequence[BodyLine]) -> dict[str, int]:
    """Those that stand out from the one in which the letter opens."""
    opening = next((each.runs for each in letter if each.text.strip()), ())
    usual = opening[0].colour if opening and opening[0].start == 0 else ""
    found = {run.colour: _hue(run.colour) for line in letter for run in line.runs if run.colour != usual}
    return {colour: hue for colour, hue in found.items() if hue is not None}


def _answering(colours: dict[str, int], note: str) -> set[str]:
    for name, (low, high) in _HUES.items():
        if re.search(rf"\b(?:{name})(?:\b|[а-я])", note, re.IGNORECASE):
            return {each for each, hue in colours.items() if low <= hue < high or hue + 360 < high}
    return set(colours) if len(colours) == 1 else set()


def _tag(sender: str, announced: bool) -> re.Pattern[str]:
    """A name with a colon may also greet the sender, so it counts only where answers are announced."""
    words = re.findall(r"[^\W\d_]{2,}", sender.partition("@")[0])[:3]
    initials = [r"\.? ?".join(each[0].upper() for each in order) for order in (words, words[::-1])]
    short = [rf"(?-i:{each})\.?" for each in initials if len(words) > 1]
    names = "|".join([" ".join(words), " ".join(words[::-1]), *words, *short]) if words else "(?!)"
    tag = rf"\[(?:{names})(?::|\s*\]|, )"
    if announced:
        tag += rf"|(?:^|(?<=[.?!] ))\s*(?:(?:{names}|answer|ответ)\s*(?::|>+)|\((?:{names})\)|[-=]+>)"
    return re.compile(tag, re.IGNORECASE)


def _answer_spans(line: BodyLine, tag: re.Pattern[str], colours: set[str]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end, _ in (run for run in line.runs if run.colour in colours):
        if spans and not line.text[spans[-1][1] : start].strip(" ⁰¹²³⁴⁵⁶⁷⁸⁹"):
            start = spans.pop()[0]
        spans.append((start, end))
    # A coloured word inside a sentence is its writer's emphasis.
    spans = [
        (start, end)
        for start, end in spans
        if re.search(r"(^|[.?!;]\W*)$", line.text[:start][-10:]) or not line.text[end:].strip()
    ]
    if not spans and (found := tag.search(line.text)):
        closed = line.text.find("]", found.end()) + 1 if re.match(r"\[.*:$", found[0]) else 0
        return [(found.start(), closed if closed > found.end() + 1 else len(line.text))]
    return spans


def answers_in(quoted: Sequence[BodyLine], note: str, sender: str) -> tuple[list[BodyLine], str | None]:
    """The letter's lines up to the last answer, with the answers unquoted, and a notice.

    `note` is what the sender wrote above the letter.
    """
    letter = list(takewhile(lambda line: not SIGN_OFF.match(line.text), quoted))
    announced, colours = announces_answers(note), _colours(letter)
    tag, answering = _tag(sender, announced), _answering(colours, note) if announced else set()
    lines, answered = list[BodyLine](), 0
    for number, line in enumerate(quoted):
        done = 0
        for start, end in _answer_spans(line, tag, answering if number < len(letter) else set()):
            if (question := line.text[done:start]).strip():
                lines.append(BodyLine(question, 1))
            lines += [BodyLine(""), BodyLine(line.text[start:end].strip()), BodyLine("")]
            done, answered = end, len(lines)
        if (rest := line.text[done:].strip()) and answered == len(lines) > 0 and _wraps(quoted, number):
            lines[-2] = BodyLine(f"{lines[-2].text} {rest}")
        elif rest:
            lines.append(BodyLine(rest, 1))
    if answered:
        return lines[:answered], TAKEN
    after_questions = re.split(r"\?\s+(?:[-–] )?", "\n".join(each.text for each in letter))[1:]
    likely = announced or colours or any(map(VERDICT.match, after_questions)) or (letter and not note.strip())
    possible_tag, past_greeting = _tag(sender, True), [each.text for each in letter if each.text.strip()][1:]
    return [], UNTOLD if likely or any(map(possible_tag.search, past_greeting)) else None


def _wraps(lines: Sequence[BodyLine], at: int) -> bool:
    before = lines[at - 1].text.rstrip()
    return len(before) >= 60 and before[-1] not in ".?!]"
