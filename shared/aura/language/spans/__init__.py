"""What a model may point at in a text: its sentences, dates, amounts and numbers."""

from aura.language.spans.dating import find_dates, find_full_dates
from aura.language.spans.quantities import find_money, find_numbers
from aura.language.spans.span import Span
from aura.language.spans.splitting import sentences

__all__ = ["Span", "find_dates", "find_full_dates", "find_money", "find_numbers", "sentences"]
