"""Cameras, video files and stills in; frames out."""
