"""What a site file holds. docs/site-file.md describes it; site_file.py reads it."""

import os
import re
from contextlib import suppress
from datetime import tzinfo
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, ValidationInfo, field_validator, model_validator
from tzlocal import get_localzone

from plumewatch.errors import InputError
from plumewatch.media.urls import parse_url
from plumewatch.runtime.receivers import NoticeRules
from plumewatch.runtime.settings import SiteSettings, beside_site_file
from plumewatch.runtime.site_fields import Name, NearbyPath, Strict, check_unique, read_secret
from plumewatch.runtime.site_map import WGS84, District

Sensitivity = Literal["low", "normal", "high"]
SPARE_VIEW = "other-"
"""Starts the names of the views that ingest makes up for scenes that match no reference."""
_PLACEHOLDER = "{password}"
_LITERAL_PASSWORD = re.compile(
    r"[?&;/][\w.=-]*?(?:(?<!by)pass(?:word|wd)?|pwd|loginpas|psw|secret|api_?key|access_token)"
    r"=(?!\{password\}|[&;]|_channel|$)",
    re.IGNORECASE,
)
_ONE_MAST_M = 100


class Aim(Strict):
    """What a view may say for itself. It takes the rest from its camera."""

    azimuth_deg: float | None = Field(None, ge=0, le=360)
    azimuth_error_deg: float = Field(2, gt=0, le=30)
    fov_deg: float | None = Field(None, gt=0, le=360)
    sensitivity: Sensitivity | None = None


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
    range_km: float = Field(40, ge=1, le=200)
    tower: Name = ""
    """`Site` fills it in where the file does not."""
    district: Name = ""
    listed_views: list[View] = Field([], alias="views")

    @property
    def views(self) -> list[View]:
        """A camera that lists none has one."""
        given = {name: getattr(self, name) for name in Aim.model_fields}
        return [
            view.model_copy(update=given | view.model_dump(exclude_unset=True, exclude_none=True))
            for view in self.listed_views or [View.model_validate({"name": "main"})]
        ]

    def distance_m(self, other: "Camera") -> float | None:
        if self.latitude is None or other.latitude is None:
            return None
        return float(WGS84.inv(self.longitude, self.latitude, other.longitude, other.latitude)[2])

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
        return read_secret("password", self.password_env, self.password_file)

    @field_validator("url")
    @classmethod
    def _camera_url(cls, text: str) -> str:
        url = parse_url(text.replace(_PLACEHOLDER, ""))
        if not url or url.scheme not in ("rtsp", "rtsps", "http", "https"):
            raise ValueError("must start with rtsp://, rtsps://, http:// or https://")
        if url.user or url.password:
            raise ValueError("holds a login: use username, with password_env or password_file")
        if _LITERAL_PASSWORD.search(text):
            raise ValueError(
                f"holds a password: write {_PLACEHOLDER} in its place,"
                " and give password_env or password_file"
            )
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
        check_unique([view.name for view in views])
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
            "silent_after_s must be longer than interval_s": (
                not self.url or self.silent_after_s > self.interval_s
            ),
            "with views, azimuth_deg belongs to each view": (
                self.azimuth_deg is None or not self.listed_views
            ),
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError("; ".join(broken))
        return self


class Site(Strict):
    cameras: list[Camera] = Field(default=[])
    districts: list[District] = Field(default=[])
    notices: NoticeRules = NoticeRules.model_validate({})
    sensitivity: Sensitivity = "normal"
    time_zone: str = ""
    keep_alarms_days: float = Field(default=730, ge=7)
    settings: SiteSettings = SiteSettings.model_construct()

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.time_zone) if self.time_zone else get_localzone()

    @cached_property
    def views(self) -> dict[str, tuple[Camera, View]]:
        """By id. Those that ingest makes up are not among them."""
        return {c.view_id(view.name): (c, view) for c in self.cameras for view in c.views}

    def camera_of(self, view_id: str) -> Camera | None:
        return next((c for c in self.cameras if c.name == view_id.partition("/")[0]), None)

    def sensitivity_of(self, view_id: str) -> Sensitivity:
        aim = self.views[view_id][1] if view_id in self.views else self.camera_of(view_id)
        return (aim and aim.sensitivity) or self.sensitivity

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name and name not in available_timezones():
            raise ValueError("should be a name such as America/Los_Angeles")
        return name

    @field_validator("cameras")
    @classmethod
    def _cameras_told_apart(cls, cameras: list[Camera]) -> list[Camera]:
        check_unique([camera.name for camera in cameras])
        # A slip in copying an entry would leave the intended camera unwatched.
        readers: dict[str, Camera] = {}
        for camera in filter(lambda camera: not camera.push, cameras):
            first = readers.setdefault(camera.url.strip() or camera.watch, camera)
            if first is not camera:
                same = "have the same url" if camera.url else "watch the same place"
                raise ValueError(f"{first.name} and {camera.name} {same}")
        # Subfolders are read too, so the outer camera would take the inner one's frames as its own.
        watchers = {_place(camera.watch): camera for camera in cameras if camera.watch}
        for folder, camera in watchers.items():
            if outer := next(filter(None, map(watchers.get, folder.parents)), None):
                raise ValueError(f"{camera.name} watches a folder inside {outer.name}'s")
        return _on_towers(cameras)

    @field_validator("notices")
    @classmethod
    def _known_districts(cls, notices: NoticeRules, info: ValidationInfo) -> NoticeRules:
        if not {"cameras", "districts"} <= info.data.keys():
            return notices
        known = {camera.district for camera in info.data["cameras"]}
        known |= {district.name for district in info.data["districts"]}
        for receiver in notices.receivers:
            if unknown := ", ".join(sorted(set(receiver.districts) - known)):
                raise ValueError(f"{receiver.name}: no camera or area is in the district {unknown}")
            for name, other in product(receiver.districts, sorted(known)):
                if name != other and name.lower() == other.lower():
                    raise ValueError(
                        f"{receiver.name}: the district {name} is also written {other}"
                    )
        for name in sorted(known - {""}) if notices.receivers else ():
            if not any(receiver.covers({name}) for receiver in notices.receivers):
                raise ValueError(f"no receiver would hear of a fire in the district {name}")
        return notices


def _place(watch: str) -> Path:
    return Path(watch if "://" in watch else os.path.normpath(Path(watch).absolute()))


def _on_towers(cameras: list[Camera]) -> list[Camera]:
    """Cameras that stand together share a tower, named after the first unless one names it."""
    masts: list[Camera] = []
    placed: dict[str, Camera] = {}
    for camera in sorted(cameras, key=lambda camera: not camera.tower):
        distances = {mast.tower: camera.distance_m(mast) for mast in masts}
        near = (
            name for name, apart in distances.items() if apart is not None and apart <= _ONE_MAST_M
        )
        tower = camera.tower or next(near, camera.name)
        if (distances.get(tower) or 0) > _ONE_MAST_M:
            raise ValueError(f"{camera.name} is over {_ONE_MAST_M} m from the tower {tower}")
        placed[camera.name] = camera.model_copy(update={"tower": tower})
        if camera.latitude is not None and tower not in distances:
            masts.append(placed[camera.name])
    return [placed[camera.name] for camera in cameras]
