"""Scores the product on labelled footage."""
