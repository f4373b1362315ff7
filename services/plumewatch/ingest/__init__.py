"""Reads cameras and picks keyframes."""
