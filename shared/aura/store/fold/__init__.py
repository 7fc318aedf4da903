"""The fold: applies commits to the projections."""
