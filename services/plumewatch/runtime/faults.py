"""Failures that every service treats alike. `plumewatch.errors.InputError` is the caller's own."""


class Unavailable(Exception):
    """A back end cannot be used now. The same work may succeed later, so it is tried again."""


class Overloaded(Unavailable):
    """There is no room for the work now."""


class NotFound(Exception):
    """A request names a camera, an alarm or a file that does not exist."""


class TooLarge(Exception):
    """A request holds more bytes than its limit."""


class Unauthenticated(Exception):
    """The caller is neither signed in nor the holder of a valid key."""


class Forbidden(Exception):
    """The caller is known, and may not do this."""
