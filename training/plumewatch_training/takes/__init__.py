"""Varied training samples, made from a little real footage."""
