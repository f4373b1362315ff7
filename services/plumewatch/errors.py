"""The error that is the user's to fix."""


class InputError(Exception):
    """An input cannot be used. The message gives the cause and never holds a password."""
