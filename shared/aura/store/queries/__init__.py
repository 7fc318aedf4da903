"""Reads of the projections, each as known at one position."""
