"""Knows which views can see, and says when one cannot. docs/coverage.md describes it."""
