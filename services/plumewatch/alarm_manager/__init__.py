"""Confirms verdicts into alarms."""
