"""Keeps the memory that one camera has freed available to the next."""

import ctypes
import platform

_M_ARENA_MAX, _HEAPS = -8, 2


def share_heaps() -> None:
    """glibc gives each thread a heap of its own, and each would keep room for a video decoder."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _HEAPS)
