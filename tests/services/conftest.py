import pytest

from tests.stack.deployments import Plumewatch, write_site


@pytest.fixture(scope="session")
def up(tmp_path_factory):
    """One `plumewatch up` for all the tests of its APIs. Each test has cameras of its own."""
    folder = tmp_path_factory.mktemp("up")
    (folder / "ftp").mkdir()
    place = {"latitude": 33.5, "longitude": -117, "height_m": 30, "azimuth_deg": 0, "fov_deg": 60}
    cameras = [{"name": name, "push": True, **place} for name in ("ridge", "upload")]
    cameras += [
        # It must still be waiting for its first frame, however long the tests before it took.
        {"name": "idle", "push": True, "silent_after_s": 86400, **place},
        {"name": "ptz", "push": True, "views": [{"name": "north"}, {"name": "south"}]},
        {"name": "ftp", "watch": "ftp"},
        {"name": "unmounted", "watch": "nowhere"},
    ]
    site = write_site(folder, cameras)
    with Plumewatch(folder, "up", site) as process:
        yield process
