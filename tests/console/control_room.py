"""A running `up` with users of each role, and cameras on which a test can light a fire."""

import json
from datetime import UTC, datetime, timedelta

import yaml

from plumewatch.runtime.access import ROLES
from plumewatch.runtime.access_file import Credential, editing
from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.towers import cameras_facing_fire
from tests.services.footage import FIRE
from tests.stack.deployments import Plumewatch
from tests.stack.processes import eventually

PASSWORD = "a long test password"
TOWERS = cameras_facing_fire((960, 540), ignition_s=60)
# With no place on the map, so that no test's alarm can join another's.
_SPARE = [f"spare-{number}" for number in range(8)]


class ControlRoom(Plumewatch):
    def __init__(self, folder):
        with editing(folder / "credentials.json") as credentials:
            for role in ROLES:
                credentials.add(user := Credential(name=f"duty-{role}", kind="user", scopes=[role]))
                user.set_password(PASSWORD)
            credentials.add(system := Credential(name="tests", kind="key", scopes=["admin"]))
            key = system.new_key()
        entries = [tower.site_entry for tower in TOWERS] + [{"name": name} for name in _SPARE]
        cameras = [entry | {"push": True, "silent_after_s": 3600} for entry in entries]
        site = {"time_zone": "America/Los_Angeles", "cameras": cameras}
        (folder / "site.yaml").write_text(yaml.safe_dump(site))
        env = {"PLUMEWATCH_CREDENTIALS_FILE": str(folder / "credentials.json")}
        super().__init__(folder, "up", "site.yaml", env=env, key=key)
        self._spare = iter(_SPARE)

    def spare_camera(self):
        return next(self._spare)

    def show(self, scenes_by_camera, minutes=range(6)):
        """Pushes these minutes of each scene, 10 s apart, as `up --simulate` would see them."""
        # The last three are dated from now on, so that a silence that was just set covers them.
        start = datetime.now(UTC) - timedelta(seconds=10.5 * (len(minutes) - 3))
        for step, minute in enumerate(minutes):
            for camera, scene in scenes_by_camera.items():
                moment = start + timedelta(seconds=10.5 * step)
                self.client.push_frame(camera, render_jpeg(scene, 60 * minute), moment)

    def light_fire(self, camera=None, state="open"):
        """Returns the alarm."""
        camera = camera or self.spare_camera()
        self.show({camera: FIRE}, minutes=range(8, 12))
        [alarm] = eventually(
            lambda: self.api(f"/alarms?view={camera}/main&state={state}")["alarms"]
        )
        return alarm

    def api(self, path, method="GET", **body):
        sent = json.dumps(body).encode() if body else None
        headers = {"Content-Type": "application/json"}
        status, reply = self.http(f"/api/v1{path}", sent, headers, method)
        assert status < 300, reply
        return json.loads(reply)
