"""From smoke to a verdict, in Chromium."""

import re

from playwright.sync_api import expect

from plumewatch.runtime.site_map import WGS84
from plumewatch.simulator.towers import FIRE_LATITUDE, FIRE_LONGITUDE
from tests.console.control_room import PASSWORD, TOWERS

COUNT_TONES = """() => {
  const start = OscillatorNode.prototype.start;
  window.tones = 0;
  OscillatorNode.prototype.start = function (when) { window.tones += 1; start.call(this, when); };
}"""


def test_a_simulated_fire_goes_from_alarm_to_acknowledgement(room, visit):
    page = visit("/", role=None)
    for password in ("not the password", PASSWORD):
        page.get_by_label("Name").fill("duty-operator")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()
        if password != PASSWORD:
            expect(page.get_by_text("That name or password is wrong.")).to_be_visible()
    expect(page.locator("header time")).to_have_text(re.compile(r"\d\d:\d\d:\d\d P[DS]T"))

    room.show({tower.name: tower.scene for tower in TOWERS}, minutes=range(7))
    card = page.locator("#queue .card", has_text="and 2 more")
    expect(card).to_contain_text("Located")
    expect(page).to_have_title(re.compile("Unacknowledged"))
    card.click()

    expect(page.locator(".loop img")).to_have_js_property("naturalWidth", 320)
    for drawn in (".frame .box", ".frame .mask.smoke", ".score polyline", ".map .centre"):
        expect(page.locator(drawn)).to_have_count(1)
    expect(page.locator(".map .cone")).to_have_count(3)
    expect(page.get_by_text("from 3 towers")).to_be_visible()
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy decimal degrees").click()
    latitude, longitude = map(float, page.evaluate("navigator.clipboard.readText()").split(","))
    assert WGS84.inv(longitude, latitude, FIRE_LONGITUDE, FIRE_LATITUDE)[2] < 1000

    page.keyboard.press("1")
    expect(card).to_have_class(re.compile("acknowledged"))
    expect(page.get_by_label("Audit trail")).to_contain_text("Acknowledged by duty-operator")
    alarm = room.api(card.get_attribute("href"))
    assert (alarm["state"], alarm["label"]) == ("ALARM_STATE_ACKNOWLEDGED", "LABEL_WILDFIRE")

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert page.request.get("/api/v1/alarms").status == 401


def test_merging_placing_and_notes_that_stay_text(room, visit):
    kept, other = room.light_fire(), room.light_fire()
    path = f"/alarms/{kept['id']}"
    page = visit(path)
    page.get_by_label("The same fire as").select_option(other["id"])
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".tabs button")).to_have_count(2)
    assert room.api(f"/alarms/{other['id']}")["merged_into"] == kept["id"]

    page.get_by_text("Place or correct it").click()
    point = page.get_by_label("Click the map")
    page.locator(".map").click()
    expect(point).to_have_value(re.compile(r"38\.\d{5}, -120\.\d{5}"))
    point.fill("38° 30.6′ N, 120° 15′ W")  # noqa: RUF001
    point.press("Enter")
    expect(page.locator(".coordinates").first).to_have_text("38.51000, -120.25000")

    # Typed key by key: it holds shortcuts too, and none may fire.
    note = "<img src=x onerror=a(2)>"
    page.get_by_label("Note").press_sequentially(note + "\n")
    expect(page.locator(".trail blockquote")).to_have_text(note)
    assert room.api(path)["state"] == "ALARM_STATE_OPEN"


def test_the_queue_its_sound_and_a_dismissal_taken_back(room, visit):
    taken = room.light_fire()
    page = visit("/")
    page.evaluate(COUNT_TONES)
    page.get_by_role("button", name="Sound off").click()
    page.wait_for_function("() => tones >= 5")

    waiting = room.light_fire()
    room.api(f"/alarms/{waiting['id']}/acknowledge", "POST", note="crew sent")
    expect(page.locator(f"#queue .acknowledged[href$='{waiting['id']}']")).to_be_visible()
    states = page.locator("#queue .card").evaluate_all("cards => cards.map(c => c.className)")
    assert states == sorted(states, key=lambda state: "open" not in state)

    page.locator(f"#queue [href$='{taken['id']}']").click()
    expect(page.get_by_role("button", name="Cloud or fog")).to_be_enabled()
    page.keyboard.press("4")
    expect(page.locator(f"#queue [href$='{taken['id']}']")).to_have_count(0)
    assert room.api(f"/alarms/{taken['id']}")["label"] == "LABEL_CLOUD_OR_FOG"
    page.get_by_role("button", name="Reopen").click()
    expect(page.locator(f"#queue .open[href$='{taken['id']}']")).to_be_visible()


def test_a_page_that_gets_no_alarms_says_so(visit):
    page = visit("/")
    banners = page.locator("#banners")
    expect(page.locator("#queue h2").first).to_be_visible()
    page.context.set_offline(True)
    expect(banners).to_contain_text("No connection.")
    expect(page).to_have_title(re.compile("NO CONNECTION"))
    page.context.set_offline(False)
    expect(banners).not_to_contain_text("No connection.")
    page.context.clear_cookies()
    expect(banners).to_contain_text("You are signed out.")
