"""Thin HTTP faces on the commands and queries."""
