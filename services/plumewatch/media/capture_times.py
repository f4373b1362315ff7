"""When a still was taken, from its EXIF or its name. Times with no zone are read as UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from PIL.ExifTags import IFD, Base
from PIL.ImageFile import ImageFile

_DATE_AND_TIME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_ T.]{0,3}| at )"
    r"(\d\d|\d(?=\D))[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:[-_.]?(\d{3})\d{0,3})?)?(?!\d)"
    r"(?:\s?([AP]M)(?![a-z]))?",
    re.IGNORECASE,
)
_SHORT_YEAR = re.compile(r"(?<!\d)(?=\d\d(-?)[01]\d\1[0-3]\d[-_T]\d\d\1\d\d\1\d\d(?!\d))")
_UNIX_TIME = re.compile(r"(?<!\d)([12]\d{9})(?:\.?(\d{3}(?:\d{3}){0,2}))?(?!\d)")


def time_in_name(stem: str) -> float | None:
    for match in _DATE_AND_TIME.finditer(_SHORT_YEAR.sub("20", stem)):
        if (time_s := _from_fields(match)) is not None:
            return time_s
    if unix := _UNIX_TIME.search(stem):
        return float(f"{unix[1]}.{unix[2] or 0}")
    return None


def _from_fields(match: re.Match[str]) -> float | None:
    year, month, day, hour, minute, second, milli = (int(n or 0) for n in match.groups()[:7])
    if match[8]:
        hour = hour % 12 + (12 if match[8].upper() == "PM" else 0)
    with suppress(ValueError):
        return datetime(year, month, day, hour, minute, second, milli * 1000, UTC).timestamp()
    return None


def times_in_exif(still: ImageFile) -> tuple[float | None, float | None]:
    """When the picture was taken, and when it was last saved."""
    if still.format == "PNG" and "exif" not in still.info:
        return None, None  # Pillow would decode the whole picture to look further
    exif = still.getexif()
    tags = {**exif, **exif.get_ifd(IFD.Exif)}
    taken = (Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal)
    saved = (Base.DateTime, Base.SubsecTime, Base.OffsetTime)
    return _from_tags(tags, taken), _from_tags(tags, saved)


def _from_tags(tags: dict[int, object], wanted: tuple[Base, Base, Base]) -> float | None:
    moment, fraction, zone = (str(tags.get(tag, "")).strip("\0 :") for tag in wanted)
    with suppress(ValueError):
        text = f"{moment.replace(':', '-', 2)}.{fraction or 0}{zone or 'Z'}"
        return datetime.fromisoformat(text).timestamp()
    return None
