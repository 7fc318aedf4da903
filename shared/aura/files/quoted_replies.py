"""Tells a letter's own words from the earlier letters that it quotes or forwards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from aura.files.mail_headings import FORWARD_ENDS, Heading, citation_at, heading_at, name_in
from aura.files.mail_lines import BodyLine
from aura.files.typed_answers import SIGN_OFF, UNTOLD, VERDICT, announces_answers, answers_in

Purpose = Literal["reply", "forward", "new"]

MAX_FORWARDED = 100  # letters in one body

_PREFIX = re.compile(
    r"(?<!\w)(?:(?P<forward>fwd?|пересл|tr|wg)|re(?:\[\d+\])?|отв|ответ|aw)\.?\s*:", re.IGNORECASE
)
_PASSES_ON = re.compile(r"\b(forwarding|forwarded|fyi|пересыла\w+|перенаправля\w+|к сведению)\b", re.I)
_NO_REPLY = "it is not marked as a reply or a forward; the earlier letter in it was left out as a quote"
_DOUBTFUL = 'what follows its "From:" and "Date:" lines was taken for a quoted letter, and left out'
_MIXED = "a letter that it forwards may have someone else's answers typed inside it; see the original"
_ANSWERED = "it forwards a letter that answers inside an earlier one; the rest of that chain was left out"
_TOO_MANY = f"it forwards over {MAX_FORWARDED} letters; the earliest were left out"


class Forwarded(NamedTuple):
    heading: Heading
    text: str


@dataclass
class Voices:
    own: str = ""
    forwarded: list[Forwarded] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join([self.own, *(each.text for each in self.forwarded)])


class _Cut(NamedTuple):
    """A body, around the earlier letter in it."""

    above: list[BodyLine]
    heading: Heading
    letter: list[BodyLine]
    below: list[BodyLine]


def purpose_of(subject: str, in_reply: bool) -> Purpose:
    if prefix := _PREFIX.search(subject):
        return "forward" if prefix["forward"] else "reply"
    return "reply" if in_reply else "new"


def _words(lines: Sequence[BodyLine]) -> list[str]:
    return [each.text.strip() for each in lines if each.text.strip()]


def _signs_off(lines: Sequence[BodyLine], sender: str) -> bool:
    words = _words(lines)
    return not words or (_is_signature(words[0], sender) and not any(map(VERDICT.match, words[1:2])))


def _is_signature(words: str, sender: str) -> bool:
    return bool(SIGN_OFF.match(words)) or words in (sender, *sender.split())


def _is_top_posted(lines: Sequence[BodyLine], sender: str) -> bool:
    """It was signed above its one quote, so what follows that is a footer."""
    above, *others = _blocks(lines)
    signed = any(_is_signature(each, sender) for each in _words(above)[1:])
    return signed and len(others) == 2 and not announces_answers(" ".join(_words(above)))


def _at_heading(lines: list[BodyLine], purpose: Purpose) -> _Cut | None:
    opens = True  # no quoted line has been seen
    for at, line in enumerate(lines):
        if not line.text.strip() or (line.depth and (purpose == "reply" or not opens)):
            continue
        opens = opens and not line.depth
        heading = heading_at(lines, at) or _before_unmarked_quote(lines, at)
        if not heading or (heading.kind == "doubtful" and purpose == "new"):
            continue
        if purpose == "reply" and heading.kind != "forward" and lines[heading.end - 1].depth:
            return None  # all below the dividing line is marked as quoted, so the unmarked lines are answers
        rest = lines[heading.end :]
        # Some mailers quote the letter under its heading, and others the heading too.
        first = next((each for each in lines[at + 1 :] if each.text.strip()), line)
        depth = line.depth or (first.depth if heading.kind == "forward" else 0)
        end = _end_of_letter(rest, depth)
        letter = [each._replace(depth=max(0, each.depth - depth)) for each in rest[:end]]
        below = [each for each in rest[end:] if not FORWARD_ENDS.fullmatch(each.text[:200])]
        return _Cut(lines[:at], heading, letter, below)
    return None


def _before_unmarked_quote(lines: list[BodyLine], at: int) -> Heading | None:
    if (cited := citation_at(lines, at)) and ":" in cited.date and "@" in cited.author:
        following = next((each for each in lines[cited.end :] if each.text.strip()), None)
        if following and not any(each.depth for each in (following, *lines[cited.end :])):
            return cited
    return None


def _end_of_letter(lines: Sequence[BodyLine], depth: int) -> int:
    if depth:
        return next(
            (at for at, each in enumerate(lines) if each.depth < depth and _words([each])), len(lines)
        )
    ends = [at for at, each in enumerate(lines) if not each.depth and FORWARD_ENDS.fullmatch(each.text[:200])]
    return ends[-1] if ends else len(lines)


def _at_last_quote(lines: list[BodyLine], sender: str) -> _Cut | None:
    """The quote that nothing answers: at most a signature follows it."""
    end = max((at + 1 for at, each in enumerate(lines) if each.depth), default=0)
    if not end or not (_signs_off(lines[end:], sender) or _is_top_posted(lines, sender)):
        return None
    start = end
    while start and (lines[start - 1].depth or not lines[start - 1].text.strip()):
        start -= 1
    letter = [each._replace(depth=max(0, each.depth - 1)) for each in lines[start:end]]
    above, heading = _without_citation(lines[:start])
    first = next((at for at, each in enumerate(letter) if each.text.strip()), 0)
    if not heading and (heading := citation_at(letter, first) or heading_at(letter, first)):
        letter = letter[heading.end :]
    return _Cut(above, heading or Heading(0, 0, "doubtful"), letter, lines[end:])


def _without_citation(lines: list[BodyLine]) -> tuple[list[BodyLine], Heading | None]:
    end = max((at + 1 for at, each in enumerate(lines) if each.text.strip()), default=0)
    for at in range(max(0, end - 2), end):
        cited = citation_at(lines[:end], at) or heading_at(lines[:end], at)
        if not lines[at].depth and cited and cited.end == end:
            return lines[:at], cited
    return lines, None


def _blocks(lines: Sequence[BodyLine]) -> list[list[BodyLine]]:
    """Own and quoted lines in turn, starting with own ones. An empty line stays with those before it."""
    blocks: list[list[BodyLine]] = [[]]
    for line in lines:
        if line.text.strip() and bool(line.depth) == bool(len(blocks) % 2):
            blocks.append([])
        blocks[-1].append(line)
    return blocks if len(blocks) % 2 else [*blocks, []]


def _needs_context(question: Sequence[BodyLine], answer: Sequence[BodyLine]) -> bool:
    asks = re.search(r"[?\d]", " ".join(_words(question)))
    return bool(asks or any(map(VERDICT.match, _words(answer))))


def _conversation(lines: Sequence[BodyLine], sender: str) -> str:
    """Each answer under the lines that it answers, which start with "> "."""
    blocks, kept = _blocks(lines), list[str]()
    for number, block in enumerate(blocks):
        if number % 2 == 0:
            own = _without_citation(block)[0] if number + 1 < len(blocks) else block
            # The space keeps a ">" that the sender typed from passing for a quote.
            kept += [" " * each.text.startswith(">") + each.text.rstrip() for each in own]
            continue
        answer = _without_citation(blocks[number + 1])[0]
        kept.append("")
        if not _signs_off(answer, sender) and (len(blocks) > 3 or _needs_context(block, answer)):
            kept += ["> " * each.depth + each.text.strip() for each in block if each.text.strip()]
            kept.append("")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n").rstrip()


def _as_typed(lines: Sequence[BodyLine]) -> str:
    return "\n".join(each.marks + each.text for each in lines).strip()


def _latest_letter(lines: list[BodyLine]) -> list[BodyLine]:
    """Without the letters that it quotes in its turn, whose colours and tags are of earlier rounds."""
    end = next((at for at in range(len(lines)) if heading_at(lines, at) or citation_at(lines, at)), None)
    return [line for line in lines[:end] if not line.depth]


def _reply(lines: list[BodyLine], cut: _Cut | None, sender: str) -> Voices:
    if not cut:
        return Voices(_conversation(lines, sender))
    answers, notice = list[BodyLine](), None
    if not any(each.depth for each in cut.above):  # otherwise its answers are between the quotes
        answers, notice = answers_in(_latest_letter(cut.letter), "\n".join(_words(cut.above)), sender)
    opening, *others = _blocks(cut.letter)
    if not _words(opening) and others and not _signs_off(others[1], sender):
        notice = notice or UNTOLD  # either of the two may have answered between those quotes
    doubt = _DOUBTFUL if cut.heading.kind == "doubtful" and cut.heading.author else None
    texts = (_conversation(each, sender) for each in (cut.above, answers, cut.below))
    return Voices("\n\n".join(filter(None, texts)), notices=list(filter(None, [notice, doubt])))


def _around(cut: _Cut, sender: str) -> str:
    return "\n\n".join(filter(None, (_conversation(each, sender) for each in (cut.above, cut.below))))


def _without_signature(cut: _Cut, sender: str) -> _Cut:
    """Gmail puts the forwarder's signature under the forwarded letter."""
    marks = [at for at, each in enumerate(cut.letter) if each.text.strip() == "--" and not each.depth]
    if not marks or sender == name_in(cut.heading.author):
        return cut
    letter, signature = cut.letter[: marks[-1]], cut.letter[marks[-1] :]
    signed = any(sender in each for each in _words(signature)[:4])
    return cut._replace(letter=letter, below=signature + cut.below) if signed else cut


def _forward(cut: _Cut, sender: str) -> Voices:
    """What a person passes on is the point of the letter, so each letter of the chain is kept."""
    cut = _without_signature(cut, sender)
    voices = Voices(_around(cut, sender))
    for _ in range(MAX_FORWARDED):
        author = name_in(cut.heading.author)
        inner = _at_heading(cut.letter, "new") or _at_last_quote(cut.letter, author)
        if not inner or (inner.heading.kind == "doubtful" and not _words(inner.above)):
            text = _conversation(inner.letter + inner.below if inner else cut.letter, author)
            voices.forwarded.append(Forwarded(cut.heading, text))
            return voices
        text = _around(inner, author)
        answers, notice = answers_in(_latest_letter(inner.letter), text or "-", author)
        if notice and (answers or announces_answers(text)):
            # The answers would pass for the words of the one who asked.
            answered = _reply([], inner, author)
            voices.forwarded.append(Forwarded(cut.heading, answered.own))
            voices.notices += [notice, _ANSWERED]
            return voices
        voices.notices += [_MIXED] * bool(notice)
        voices.forwarded.append(Forwarded(cut.heading, text))
        cut = inner
    voices.notices.append(_TOO_MANY)
    return voices


def voices_in(lines: list[BodyLine], purpose: Purpose, sender: str) -> Voices:
    cut = _at_heading(lines, purpose)
    if cut and (cut.heading.kind == "forward" or purpose == "forward"):
        return _forward(cut, sender)
    if purpose == "reply":
        if cut and (last := _at_last_quote(cut.above, sender)):
            cut = last
        return _reply(lines, cut or _at_last_quote(lines, sender), sender)
    cut = cut or _at_last_quote(lines, sender)
    if cut and purpose == "forward":
        return _forward(cut, sender)
    if cut and cut.heading.kind != "doubtful" and (cut.heading.date or cut.heading.subject):
        note = " ".join(_words(cut.above))
        if not note or _PASSES_ON.search(note):
            return _forward(cut, sender)
        voices = _reply(lines, cut, sender)
        voices.notices.append(_NO_REPLY)
        return voices
    blocks = _blocks(lines)
    cites = any(_without_citation(each)[1] for each in blocks[:-1:2])
    return Voices(_conversation(lines, sender) if cites and not cut else _as_typed(lines))
