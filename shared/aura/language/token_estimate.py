"""An estimate of a text's tokens that holds for any model, by erring on the high side."""

import re

_PIECES = re.compile(r" ?([A-Za-z]+)| ?([А-Яа-яЁё]+)| ?([^ ])| {2,}")


def tokens_in(text: str) -> int:
    count = 0
    for latin, cyrillic, other in _PIECES.findall(text):
        if latin:
            count += (len(latin) + 4) // 5
        elif cyrillic:
            count += (3 * len(cyrillic) + 3) // 4
        else:
            count += max(1, len(other.encode()) - 1)
    return count
