"""Dates, numbers, money, sentences, names and stems, in Russian and English."""
