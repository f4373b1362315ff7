"""Exclusions and silences. "Mute" stands for either."""
