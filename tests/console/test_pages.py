"""The pages around the alarms, in Chromium."""

from base64 import b64encode
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from plumewatch.simulator.recording import render_jpeg
from tests.console.control_room import TOWERS
from tests.services.footage import CLEAR

DRAGGED = """(text) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], "plume.jpg"));
  return files;
}"""
CALL = "async ([module, name, given]) => given.map((await import(`/static/js/${module}`))[name])"
SIDEWAYS_PX = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def test_an_exclusion_is_drawn_removed_and_approved(room, visit):
    camera = room.spare_camera()
    room.show({camera: CLEAR}, minutes=[0])
    page = visit(f"/cameras?find={camera}", role="admin")
    page.locator(".tile:has(img)").click()
    expect(page.locator(".editor img")).to_have_js_property("naturalWidth", 640)

    page.get_by_role("button", name="Draw an exclusion").click()
    editor = page.locator(".editor")
    size = editor.bounding_box()
    for x, y in [(0.2, 0.2), (0.6, 0.2)]:
        editor.click(position={"x": x * size["width"], "y": y * size["height"]})
    for key in ("Shift+ArrowDown", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.get_by_label("Why").fill("Sawmill")
    page.get_by_role("button", name="Save the exclusion").click()
    expect(page.locator(".editor .excluded")).to_have_count(1)
    [stored] = room.api(f"/exclusions?view={camera}/main")["exclusions"]
    corners = [corner[axis] for corner in stored["polygon"] for axis in "xy"]
    assert corners == pytest.approx([0.2, 0.2, 0.6, 0.2, 0.6, 0.3], abs=0.01)

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".editor .excluded")).to_have_count(0)

    # A real suggestion takes days of dismissals, so the reply is supplied. The approval is real.
    suggestion = {"view": stored["view"], "polygon": stored["polygon"], "alarm_ids": list("abc")}
    reply = {"suggestions": [suggestion]}
    page.route("**/exclusion-suggestions?*", lambda route: route.fulfill(json=reply))
    page.reload()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("table").first).to_contain_text("Suggested after 3 dismissed alarms")


def test_a_silence_ends_in_the_sites_zone_and_shows_what_it_hid(room, visit):
    camera = room.spare_camera()
    end = (datetime.now(ZoneInfo("America/Los_Angeles")) + timedelta(days=2)).replace(hour=18)
    page = visit(f"/silences?view={camera}/main")
    page.get_by_label("Until").fill(f"{end:%Y-%m-%dT%H}:30")
    page.get_by_label("Why").fill("Pile burning")
    page.get_by_role("button", name="Set the silence").click()
    row = page.get_by_role("row").filter(has_text="Pile burning")
    expect(row).to_contain_text(f"{end:%Y-%m-%d} 18:30:00 {end:%Z}")
    [stored] = [each for each in room.api("/silences")["silences"] if camera in each["view"]]
    assert stored["end_time"] == f"{end.astimezone(UTC):%Y-%m-%dT%H}:30:00Z"

    hidden = room.light_fire(camera, state="hidden")
    page.reload()
    row.get_by_role("link", name="1 alarm").click()
    expect(page.locator("tbody a")).to_have_text(f"#{hidden['number']} Smoke")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert hidden["id"] in download.value.path().read_text()


def test_a_drone_image_is_segmented_and_can_raise_an_alarm(visit):
    page = visit("/drone")
    chosen = {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"not a picture"}
    page.locator("[type=file]").set_input_files(chosen)
    expect(page.locator(".problem")).to_contain_text("notes.jpg was not segmented: image:")
    files = page.evaluate_handle(DRAGGED, b64encode(render_jpeg(TOWERS[0].scene, 660)).decode())
    page.dispatch_event(".drop", "drop", {"dataTransfer": files})
    expect(page.locator(".mask.smoke")).to_have_count(1)
    page.get_by_role("button", name="Raise an alarm from it", exact=True).click()
    page.get_by_role("link", name="Open the alarm").click()
    expect(page.locator("h1")).to_contain_text("from aerial image")


def test_a_viewer_on_a_phone_sees_every_page_and_no_control(room, visit):
    alarm = room.light_fire()
    landmarks = {
        f"/alarms/{alarm['id']}": ".loop img",
        "/": "#queue .card",
        "/cameras": ".tile",
        f"/cameras/{alarm['view']}": ".coverage-bar",
        "/silences": ".map .tower",
        "/exclusions": ".panel",
        "/history": "tbody tr",
        "/drone": ".notice",
        "/system": ".trail",
    }
    page = visit("/", role="viewer", phone=True)
    for path, landmark in landmarks.items():
        page.goto(path)
        expect(page.locator(landmark).first).to_be_visible()
        assert page.evaluate(SIDEWAYS_PX) <= 0, path
        buttons = set(page.locator("main button:visible").all_inner_texts())
        assert buttons <= {"Box and mask", "Filter"}, path


def test_blind_views_and_an_outage_get_a_banner(room, visit):
    """The coverage tests show when these replies are given. Here they are only drawn."""
    page = visit("/system")
    summary = room.api("/coverage") | {"stale": False, "outage": None, "views": 200}
    summary["levels"] = {"blind": 45, "unknown": 0, "reduced": 0, "full": 155}
    page.route("**/api/v1/coverage", lambda route: route.fulfill(json=summary))
    page.reload()
    expect(page.locator("#banners")).to_contain_text("45 of 200 views are blind.")
    summary["outage"] = {"cause": "Triton cannot be used.", "since_time": "2025-08-01T19:00:00Z"}
    page.reload()
    expect(page.locator("#banners .grave")).to_contain_text(
        "Triton cannot be used. Since 2025-08-01 12:00:00 PDT."
    )


def test_typed_places_and_times_mean_what_they_say(visit):
    page = visit("/system")
    readable = ["-33.5, 151", " 33.5 S 151 E", "33° 30' S, 151° 0.0' E", "-33.5;151"]
    points = page.evaluate(CALL, ["words.js", "parsePoint", readable])
    assert points == [{"latitude": -33.5, "longitude": 151}] * len(readable)
    doubtful = ["", "151, -33.5", "33,5 151,2", "-33.5 N, 151 E", "33° 75' S, 151 E", "33 30 151 0"]
    assert page.evaluate(CALL, ["words.js", "parsePoint", doubtful]) == [None] * len(doubtful)
    # Either side of the start of summer time in California.
    times = page.evaluate(CALL, ["time.js", "fromField", ["2025-03-09T01:30", "2025-03-09T03:30"]])
    assert times == ["2025-03-09T09:30:00.000Z", "2025-03-09T10:30:00.000Z"]
