"""The REST routes and the feeds."""

import csv
import io
import re

import jsonschema_rs
import pytest
import shapely
from fastapi import FastAPI
from fastapi.testclient import TestClient

from plumewatch.alarm_manager.muting.routes import exclusion_routes, silence_routes
from plumewatch.alarm_manager.routes import alarm_routes
from plumewatch.runtime.web_guard import STATUSES, refusal
from tests.alarms.region import Burn, camera, point
from tests.alarms.test_muting import AROUND_STACK


@pytest.fixture
def web(region_of):
    """Alarm 1 is placed by two towers. Alarms 2 and 3 are bearings, an hour and two hours on."""
    region = region_of(camera("s_1", (0, -10), district="south"), camera("sx1", (-10, 0)))
    region.watch(range(3), Burn())
    region.watch(range(60, 63), Burn((3, 0), seen_by=["s_1"]))
    region.watch(range(120, 123), Burn((0, 3), seen_by=["sx1"]))
    app = FastAPI()
    for routes in (alarm_routes, exclusion_routes, silence_routes):
        app.include_router(routes(region.api))
    for kind in STATUSES:
        app.add_exception_handler(kind, lambda _, error: refusal(error))
    web = TestClient(app)
    web.ids = [alarm.id for alarm in region.alarms()]
    return web


def numbers(web, query):
    return [alarm["number"] for alarm in web.get(f"/alarms?{query}").json()["alarms"]]


def test_filters_and_pages(web):
    web.patch(f"/alarms/{web.ids[1]}", json={"state": "dismissed", "label": "cloud_or_fog"})
    web.post(f"/alarms/{web.ids[2]}/acknowledge")
    # The timeline starts at 2023-11-14T23:00:00Z.
    for query, expected in {
        "": [3, 2, 1],
        "state=open&state=acknowledged": [3, 1],
        "label=cloud_or_fog": [2],
        "view=s_1/main": [2, 1],
        "view=%25": [],
        "district=south": [2, 1],
        "since=2023-11-15T00:00:00Z": [3, 2],
        "until=2023-11-15T01:30:00%2B01:00": [2, 1],
        "page_size=2": [3, 2],
    }.items():
        assert numbers(web, query) == expected, query
    page = web.get("/alarms?page_size=2").json()
    assert (page["open_count"], page["acknowledged_count"]) == (1, 1)
    assert numbers(web, f"page_token={page['next_page_token']}") == [1]
    for query in ("stat=open", "state=shut", "since=2023-11-15T00:00:00", "page_token=x"):
        assert web.get(f"/alarms?{query}").status_code in (400, 422)


def test_each_reply_is_as_openapi_describes_it(web):
    described = web.get("/openapi.json").json()

    def call(method, path, id_="", **body):
        reply = web.request(method, re.sub("{.*}", id_, path), json=body or None)
        assert reply.status_code == 200, reply.text
        content = described["paths"][path][method]["responses"]["200"]["content"]
        schema = content["application/json"]["schema"]
        jsonschema_rs.validate(schema | {"components": described["components"]}, reply.json())
        return reply.json()

    first, _, third = web.ids
    assert described["components"]["schemas"]["Alarm"]["properties"]["plumes"]["type"] == "array"
    call("get", "/alarms")
    call("post", "/alarms/{alarm_id}/acknowledge", first, label="wildfire")
    call("patch", "/alarms/{alarm_id}", first, position=point(0, 0.1))
    call("post", "/alarms/{alarm_id}/merge", first, other_id=third)
    assert call("post", "/alarms/{alarm_id}/split", first, plume=third)["number"] == 3
    assert len(call("get", "/alarms/{alarm_id}", first)["plumes"]) == 2
    made = call("post", "/exclusions", view="s_1/main", polygon=AROUND_STACK)
    assert call("get", "/exclusions")["exclusions"] == [made]
    assert call("delete", "/exclusions/{exclusion_id}", made["id"])["end_time"]
    call("get", "/exclusion-suggestions")
    sector = {"tower": "s_1", "from_deg": 350, "to_deg": 10}
    made = call("post", "/silences", sector=sector, end_time="2023-11-16T00:00:00-08:00")
    assert call("get", "/silences")["silences"] == [made]
    assert call("delete", "/silences/{silence_id}", made["id"])["ended_by"] == "local"
    for path in ("/alarms/none", "/alarms/a%00b", f"/alarms/{first}/masks/smoke.png"):
        assert web.get(path).status_code == 404


def test_geojson_has_a_point_for_a_placed_fire_and_lines_for_bearings(web):
    features = web.get("/alarms.geojson").json()["features"]
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert [shape.geom_type for shape in shapes] == ["MultiLineString", "MultiLineString", "Point"]
    assert shapes[2].distance(shapely.Point(7, 45)) < 1e-3
    assert shapes[1].distance(shapely.Point(*reversed(point(3, 0).values()))) < 1e-3
    assert web.get("/alarms.geojson?state=resolved").json()["features"] == []
    assert web.get("/alarms.geojson?page_token=x").status_code == 400


def test_notes_stay_text_in_json_and_in_a_spreadsheet(web):
    notes = ["=1+1", ' @SUM(A1);-2\r\n"=3', "<b>Peña</b>'; DROP TABLE alarms; --"]
    for alarm_id, note in zip(web.ids, notes, strict=True):
        reply = web.post(f"/alarms/{alarm_id}/acknowledge", json={"note": note})
        assert reply.json()["acknowledgement"]["note"] == note
    text = web.get("/alarms.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text, newline="")))[::-1]
    assert [row["note"].replace("'", "") for row in rows] == [n.replace("'", "") for n in notes]
    assert float(rows[0]["latitude"]) == pytest.approx(45, abs=1e-3)
    for separator in ",;\t":
        cells = [
            c for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for c in row
        ]
        assert not [cell for cell in cells if cell.lstrip()[:1] in ("=", "+", "-", "@")]
