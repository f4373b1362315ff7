"""Where keyframes and evidence are kept."""

from typing import Protocol


class MediaStore(Protocol):
    def put(self, key: str, data: bytes) -> None:
        """Store `data` durably. A key always names the same content, so a repeat is harmless."""

    def get(self, key: str) -> bytes:
        """Raises FileNotFoundError for a key that was never stored or has expired."""

    def delete(self, key: str) -> None:
        """A missing key is not an error."""
