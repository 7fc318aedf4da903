"""An OpenAI-compatible embedder that knows a few topics, and takes all other texts for unrelated."""

import random
import re
from collections import defaultdict

from aura_services.encoders.probes import ENGLISH, RUSSIAN

DIMENSIONS = {"english": 64, "wide": 96, "wide-2": 96}
_TOPICS = [
    "automobile|sedan",
    "physician|surgeon",
    *(f"{re.escape(one)}|{re.escape(other)}" for one, other in zip(ENGLISH, RUSSIAN, strict=True)),
]


def _vector(model, text):
    topic = next((place for place, words in enumerate(_TOPICS) if re.search(words, text)), None)
    if model == "english" and not text.isascii():
        topic = 0  # such a model finds all Russian texts alike
    chance, size = random.Random(text), DIMENSIONS[model]
    if topic is None:
        vector = [0] * len(_TOPICS) + [chance.gauss(0, 1) for _ in range(size - len(_TOPICS))]
    else:
        vector = [float(place == topic) for place in range(size)]
    return vector[::-1] if model == "wide-2" else vector


class TopicEmbedder:
    def __init__(self):
        self.embedded = defaultdict(list)  # by model
        self.status = lambda _text: 200

    def answer(self, request, _headers):
        model, texts = request["model"], request["input"]
        if (status := max(map(self.status, texts))) != 200:
            return status, {"error": {"message": "no"}}
        self.embedded[model] += texts
        return 200, {"data": [{"index": n, "embedding": _vector(model, t)} for n, t in enumerate(texts)]}
