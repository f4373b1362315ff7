"""Judges keyframes: candidates, tubes and verdicts."""
