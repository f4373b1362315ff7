"""From a camera's frames to real receivers, through `plumewatch up`."""

from datetime import UTC, datetime, timedelta

import yaml

from plumewatch.v1.alarms_pb2 import LABEL_WILDFIRE
from tests.notices.agency import CONSOLE, webhook
from tests.notices.receivers import SECRET, TOKEN
from tests.services.footage import FIRE, stills
from tests.stack.deployments import Plumewatch
from tests.stack.processes import eventually


def test_a_fire_reaches_dispatch_at_once_and_a_crew_once_confirmed(tmp_path, hook, smtp):
    place = {"latitude": 33.5, "longitude": -117, "azimuth_deg": 90, "fov_deg": 60}
    cameras = [{"name": "ridge", "push": True, "silent_after_s": 3600, **place}]
    crew = {"name": "crew", "apprise_env": "MAIL", "states": ["confirmed"]}
    rules = {"console_url": CONSOLE, "receivers": [webhook("cad", hook.url), crew]}
    site = tmp_path / "site.yaml"
    site.write_text(yaml.safe_dump({"cameras": cameras, "notices": rules}))
    env = {"HOOK_SECRET": SECRET, "MAIL": smtp.url("crew"), "PLUMEWATCH_LOG_LEVEL": "debug"}

    with Plumewatch(tmp_path, "up", site, "--data-dir", tmp_path / "data", env=env) as up:
        pictures, now = stills(FIRE), datetime.now(UTC)
        for ago, picture in zip(range(len(pictures), 0, -1), pictures, strict=True):
            up.client.push_frame("ridge", picture, now - timedelta(minutes=ago))
        opened = eventually(lambda: [e for e in hook.taken if e["type"] == "alarm.opened"])[0]
        alarm_id = opened["data"]["alarm"]["id"]
        assert opened["data"]["text"].startswith("Bearing ")
        picture_path = opened["data"]["picture_url"].removeprefix(CONSOLE)
        eventually(lambda: up.http(picture_path)[0] == 200)
        assert up.json("/api/v1/notices?receiver=crew")["notices"] == []

        up.client.acknowledge(alarm_id, "engine 4 is on its way", LABEL_WILDFIRE)
        mail = eventually(lambda: smtp.mail)[0]
        assert mail["subject"].startswith("WILDFIRE confirmed")
        assert "engine 4" in mail.get_body().get_content()
        assert [part.get_content_type() for part in mail.iter_attachments()] == ["image/jpeg"]

        def seeing_view():
            view = up.json("/api/v1/coverage/views/ridge/main")
            return view.get("level") in ("full", "reduced") and view

        assert up.http(eventually(seeing_view)["frame_url"])[0] == 200
        shown = up.log.read_text() + up.http("/metrics")[1].decode()
        assert SECRET not in shown and TOKEN not in shown
