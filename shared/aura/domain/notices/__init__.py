"""Whom to tell, when, and in what words."""
