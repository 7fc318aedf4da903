"""Finds out what a model knows by trying it, since its files do not say."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

# Each pair says one thing, with no name or number in common.
ENGLISH, RUSSIAN = zip(
    ("The tenant paid the rent late.", "Арендатор заплатил за аренду с опозданием."),
    ("My dog is afraid of thunder.", "Моя собака боится грома."),
    ("The train leaves early in the morning.", "Поезд отправляется рано утром."),
    ("She is cooking soup for dinner.", "Она варит суп на ужин."),
    ("The court dismissed the lawsuit.", "Суд отклонил иск."),
    ("It snowed all winter in the mountains.", "В горах всю зиму шёл снег."),
    ("The doctor prescribed new medicine.", "Врач выписал новое лекарство."),
    ("Our team won the football match.", "Наша команда выиграла футбольный матч."),
    strict=True,
)


def knows_russian(scores: NDArray[np.float32]) -> bool:
    """`scores` has a row for each Russian sentence, and a column for each English one."""
    return bool((scores.argmax(axis=1) == np.arange(len(scores))).sum() >= len(scores) - 1)


def tried(embed: Callable[[Sequence[str]], NDArray[np.float32]]) -> tuple[int, bool, float]:
    """An embedder's dimensions, whether it is multilingual, and how alike it finds unrelated texts."""
    english, russian = np.split(embed([*ENGLISH, *RUSSIAN]), 2)
    unrelated = (english @ english.T)[np.triu_indices(len(english), 1)]
    return english.shape[1], knows_russian(russian @ english.T), float(unrelated.mean() + 2 * unrelated.std())
