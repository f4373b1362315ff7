"""What a site file holds. docs/site-file.md describes it; site_file.py reads it."""

import os
import re
from collections import Counter
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from plumewatch.errors import InputError
from plumewatch.media.urls import parse_url
from plumewatch.runtime.settings import SiteSettings, beside_site_file

SPARE_VIEW = "other-"
"""Starts the names of the views that ingest makes up for scenes that match no reference."""
_PLACEHOLDER = "{password}"


def _plain_name(name: str) -> str:
    bare = name.replace("-", "").replace("_", "")
    if not (bare.isascii() and bare.isalnum() and len(name) <= 63):
        raise ValueError("use up to 63 of the letters A to Z, digits, - and _")
    return name


Name = Annotated[str, AfterValidator(_plain_name)]
NearbyPath = Annotated[Path, AfterValidator(beside_site_file)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Aim(_Strict):
    azimuth_deg: float | None = Field(None, ge=0, le=360)
    fov_deg: float | None = Field(None, gt=0, le=360)


class View(Aim):
    name: Name
    reference: NearbyPath | None = None

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name.startswith(SPARE_VIEW):
            raise ValueError(f"names that start with {SPARE_VIEW} are kept for unknown scenes")
        return name


class Camera(Aim):
    name: Name
    url: str = ""
    watch: str = ""
    push: bool = False
    username: str = ""
    password_env: str = ""
    password_file: NearbyPath | None = None
    interval_s: float = Field(30, gt=0, le=3600)
    silent_after_s: float = Field(600, gt=0)
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    height_m: float | None = Field(None, ge=0, le=1000)
    listed_views: list[View] = Field([], alias="views")

    @property
    def views(self) -> list[View]:
        """A camera that lists none has one. A view takes the camera's `fov_deg` by default."""
        views = self.listed_views or [View(name="main", azimuth_deg=self.azimuth_deg, fov_deg=None)]
        return [view.model_copy(update={"fov_deg": view.fov_deg or self.fov_deg}) for view in views]

    def view_id(self, view: str) -> str:
        return f"{self.name}/{view}"

    def url_with_login(self) -> str:
        password = quote(self._password(), safe="")
        if _PLACEHOLDER in self.url:
            return self.url.replace(_PLACEHOLDER, password)
        login = f"{quote(self.username, safe='')}:{password}@" if self.username else ""
        return self.url.replace("://", f"://{login}", 1)

    def redact(self, message: str) -> str:
        """Only the site file knows every place where this camera's password may stand."""
        with suppress(InputError):
            if _PLACEHOLDER in self.url and (password := self._password()):
                return message.replace(quote(password, safe=""), "***").replace(password, "***")
        return message

    def _password(self) -> str:
        if self.password_env:
            if self.password_env not in os.environ:
                raise InputError("password_env: no variable of that name is set")
            return os.environ[self.password_env]
        if not self.password_file:
            return ""
        try:
            return self.password_file.read_text(encoding="utf-8-sig").rstrip("\r\n")
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            raise InputError(f"password_file: {self.password_file}: {cause}") from None

    @field_validator("url")
    @classmethod
    def _camera_url(cls, text: str) -> str:
        url = parse_url(text.replace(_PLACEHOLDER, ""))
        if not url or url.scheme not in ("rtsp", "rtsps", "http", "https"):
            raise ValueError("must start with rtsp://, rtsps://, http:// or https://")
        if url.user or url.password:
            raise ValueError("holds a login: use username, with password_env or password_file")
        return text

    @field_validator("watch")
    @classmethod
    def _folder_or_prefix(cls, text: str, info: ValidationInfo) -> str:
        if re.match(r"s3://[\w.-]+(/|$)", text):
            return text
        if "://" in text:
            raise ValueError("must be a folder, or s3://BUCKET/PREFIX")
        return str(beside_site_file(Path(text), info))

    @field_validator("listed_views")
    @classmethod
    def _views_told_apart(cls, views: list[View], info: ValidationInfo) -> list[View]:
        _check_unique([view.name for view in views])
        lacking = [view.name for view in views if not view.reference]
        named_by_sender = info.data.get("push") and len(lacking) == len(views)
        if len(views) > 1 and lacking and not named_by_sender:
            raise ValueError(f"{', '.join(lacking)}: each of several views needs a reference image")
        return views

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        has_password = bool(self.password_env or self.password_file)
        takes_password = bool(self.username or _PLACEHOLDER in self.url)
        rules = {
            "give exactly one of url, watch and push: true": (
                sum(map(bool, (self.url, self.watch, self.push))) == 1
            ),
            "give password_env or password_file, not both": not (
                self.password_env and self.password_file
            ),
            "a login goes only with url": self.url or not (has_password or self.username),
            f"a password needs a username, or {_PLACEHOLDER} in the url": (
                takes_password or not has_password
            ),
            f"{_PLACEHOLDER} needs password_env or password_file": (
                has_password or _PLACEHOLDER not in self.url
            ),
            "give both latitude and longitude, or neither": (
                (self.latitude is None) == (self.longitude is None)
            ),
            "with views, azimuth_deg belongs to each view": (
                self.azimuth_deg is None or not self.listed_views
            ),
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError("; ".join(broken))
        return self


class Site(_Strict):
    cameras: list[Camera] = []
    settings: SiteSettings = SiteSettings.model_construct()

    @field_validator("cameras")
    @classmethod
    def _cameras_told_apart(cls, cameras: list[Camera]) -> list[Camera]:
        _check_unique([camera.name for camera in cameras])
        # A slip in copying an entry would leave the intended camera unwatched.
        for one, other in combinations(filter(lambda camera: camera.watch, cameras), 2):
            if one.watch == other.watch:
                raise ValueError(f"{one.name} and {other.name} watch the same place")
        return cameras


def _check_unique(names: list[str]) -> None:
    """Regardless of case, because names become file names."""
    counts = Counter(name.lower() for name in names)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise ValueError(f"the name {', '.join(repeated)} is used more than once")
