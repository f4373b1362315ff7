"""Tells receivers of alarms and of lost coverage. docs/notices.md describes it."""
