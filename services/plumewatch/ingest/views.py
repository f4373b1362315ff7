"""How a camera's views stand, as a pure function of its checkpoint and the time."""

from plumewatch.runtime.messages import timestamp
from plumewatch.runtime.site import SPARE_VIEW, Camera
from plumewatch.v1 import ingest_pb2 as api
from plumewatch.v1.ingest_pb2 import CameraCheckpoint, Sight, View

# A bird on the lens, or a cloud passing the mast, is over sooner.
_OBSCURED_S = 120
_STILL_VIDEO_S = 900


def views_of(camera: Camera, checkpoint: CameraCheckpoint, now_s: float) -> list[View]:
    views = [
        View(id=camera.view_id(view.name), azimuth_deg=view.azimuth_deg, fov_deg=view.fov_deg)
        for view in camera.views
    ]
    views += [
        View(id=view_id)
        for view_id, sight in sorted(checkpoint.sights.items())
        if view_id.startswith(camera.view_id(SPARE_VIEW))
        and now_s - sight.seen_s <= camera.silent_after_s
    ]
    shared = View(
        camera=camera.name,
        problem=checkpoint.problem,
        replica=checkpoint.replica,
        latitude=camera.latitude,
        longitude=camera.longitude,
        height_m=camera.height_m,
    )
    for view in views:
        sight = checkpoint.sights.get(view.id) or Sight()
        view.MergeFrom(shared)
        view.MergeFrom(_standing(sight, checkpoint, camera.silent_after_s, now_s))
        if sight.published.key:
            view.picture_key = sight.published.key
            view.last_keyframe_time.CopyFrom(timestamp(sight.published.time_s))
    return views


def _standing(sight: Sight, camera: CameraCheckpoint, patience_s: float, now_s: float) -> View:
    if camera.unreachable:
        return View(state=api.VIEW_STATE_UNREACHABLE)
    if now_s - (sight.seen_s or camera.added_s or now_s) <= patience_s:
        return _seeing(sight, patience_s) if sight.seen_s else View(state=api.VIEW_STATE_WAITING)

    # The view gets no frames. If another has had them all for some time, that one tells why.
    other = camera.sights.get(camera.dwelling_view) or Sight()
    has_dwelt = other.seen_s - camera.dwelling_since_s >= patience_s / 2
    if not has_dwelt or now_s - other.seen_s > patience_s:
        problem = camera.problem or f"no frame has come for over {_span(patience_s)}"
        return View(state=api.VIEW_STATE_SILENT, problem=problem)
    view = _seeing(other, patience_s)
    if view.state != api.VIEW_STATE_LIVE:
        return view
    if view.low_visibility and f"/{SPARE_VIEW}" in camera.dwelling_view:
        view.problem = "too little can be seen to tell the camera's views apart"
        return view
    problem = f"the camera stays at {camera.dwelling_view}"
    return View(state=api.VIEW_STATE_STUCK, problem=problem)


def _seeing(sight: Sight, patience_s: float) -> View:
    obscured_s = min(patience_s, _OBSCURED_S)
    if sight.seen_s - sight.lit_s >= obscured_s:
        return View(state=api.VIEW_STATE_BLACKED_OUT, problem="the picture is black or blank")
    is_hazy = sight.seen_s - sight.clear_s >= obscured_s
    is_repeated = sight.seen_s - sight.renewed_s >= patience_s
    # Fog hides the sun's movement too.
    is_still = sight.seen_s - sight.drifted_s >= max(patience_s, _STILL_VIDEO_S) and not is_hazy
    if is_repeated or is_still:
        problem = f"the picture has not changed for over {_span(patience_s)}"
        return View(state=api.VIEW_STATE_FROZEN, problem=problem)
    return View(state=api.VIEW_STATE_LIVE, low_visibility=is_hazy)


def _span(span_s: float) -> str:
    return f"{span_s // 60:g} minutes" if span_s >= 120 else f"{span_s:g} s"
