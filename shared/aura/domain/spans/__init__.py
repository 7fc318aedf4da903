"""What a model may point at in a text: its sentences, dates, amounts and numbers."""

from aura.domain.spans.dating import find_dates
from aura.domain.spans.quantities import find_money, find_numbers
from aura.domain.spans.span import Span
from aura.domain.spans.splitting import sentences

__all__ = ["Span", "find_dates", "find_money", "find_numbers", "sentences"]
