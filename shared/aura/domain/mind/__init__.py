"""Working state: ticks, what they may propose, and the kinds of item."""
