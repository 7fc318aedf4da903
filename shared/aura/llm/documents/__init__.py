"""Reads a document: its frame first, then each declared predicate from the clauses that search picks."""
