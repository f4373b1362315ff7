"""Segments fire and smoke in large images."""
