"""What the console needs to know before it draws: the site's layout, and who is asking."""

from pydantic import BaseModel

from plumewatch.runtime.access import LOCAL, Caller, Permission
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Camera, Site
from plumewatch.runtime.site_map import Corner, District


class ViewAim(BaseModel):
    id: str
    tower: str
    district: str
    place: Corner | None
    azimuth_deg: float | None
    fov_deg: float | None
    range_m: float


class ConsoleContext(BaseModel):
    name: str
    signed_in: bool
    permissions: list[Permission]
    time_zone: str
    tile_url: str
    tile_credit: str
    views: list[ViewAim]
    districts: list[District]


def console_context(site: Site, settings: Settings, caller: Caller) -> ConsoleContext:
    views = [
        ViewAim(
            id=view_id,
            tower=camera.tower,
            district=camera.district,
            place=_place_of(camera),
            azimuth_deg=view.azimuth_deg,
            fov_deg=view.fov_deg,
            range_m=camera.range_km * 1000,
        )
        for view_id, (camera, view) in site.views.items()
    ]
    return ConsoleContext(
        name=caller.name,
        signed_in=caller is not LOCAL,
        permissions=[permission for permission in Permission if caller.may(permission)],
        time_zone=site.time_zone,
        tile_url=settings.tile_url,
        tile_credit=settings.tile_credit,
        views=views,
        districts=site.districts,
    )


def _place_of(camera: Camera) -> Corner | None:
    if camera.latitude is None or camera.longitude is None:
        return None
    return Corner(latitude=camera.latitude, longitude=camera.longitude)
