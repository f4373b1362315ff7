"""The credentials file: users and keys, with hashes of their secrets."""

import hashlib
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal, Self

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from plumewatch.errors import InputError
from plumewatch.runtime.access import LOCAL, SCOPES

KEY_PREFIX = "pwk_"
SHORTEST_PASSWORD = 12


class Credential(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    kind: Literal["user", "key"]
    scopes: tuple[str, ...]
    cameras: tuple[str, ...] = ()
    created: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    salt: str = ""
    hash: str = Field(default="", repr=False)

    @field_validator("scopes")
    @classmethod
    def _known(cls, scopes: tuple[str, ...]) -> tuple[str, ...]:
        if not set(scopes) <= SCOPES.keys():
            raise ValueError(f"a scope is one of {', '.join(SCOPES)}")
        return scopes

    def set_password(self, password: str) -> None:
        if len(password) < SHORTEST_PASSWORD:
            raise InputError(f"a password needs at least {SHORTEST_PASSWORD} characters")
        self.salt = secrets.token_hex(16)
        self.hash = digest(stretch(password, self.salt))

    def new_key(self) -> str:
        key = KEY_PREFIX + secrets.token_hex(24)
        self.hash = digest(key)
        return key


class Credentials(BaseModel):
    model_config = ConfigDict(extra="forbid")

    credentials: list[Credential] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise InputError(f"{path} is not a credentials file: {cause}") from None

    def named(self, name: str) -> Credential | None:
        return next((each for each in self.credentials if plain(each.name) == plain(name)), None)

    def add(self, credential: Credential) -> None:
        name = credential.name
        if not re.fullmatch(r"\w([\w .@'-]{0,62}[\w.])?", name) or plain(name) == LOCAL.name:
            raise InputError("a name is up to 64 letters, digits, spaces and .@'-, and not `local`")
        if self.named(name):
            raise InputError(f"{name} already exists: revoke it first, or choose another name")
        self.credentials.append(credential)


@contextmanager
def editing(path: Path) -> Iterator[Credentials]:
    """A running service sees the old file or the new one, never a part."""
    path = path.resolve()
    try:
        with FileLock(f"{path}.lock"):
            found = Credentials.read(path) if path.exists() else Credentials()
            yield found
            with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as new:
                new.write(found.model_dump_json(indent=2).encode() + b"\n")
                new.flush()
                os.fsync(new.fileno())
            if path.exists():
                # The service, which may run as another user, must still be able to read it.
                shutil.copymode(path, new.name)
                with suppress(PermissionError):
                    shutil.chown(new.name, path.stat().st_uid, path.stat().st_gid)
            Path(new.name).replace(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def plain(name: str) -> str:
    """Phones add a capital and a space to what is typed."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def stretch(password: str, salt: str) -> str:
    """Slow on purpose. Keys are random, and need none of this."""
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=5, dklen=32).hex()


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
