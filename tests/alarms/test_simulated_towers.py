"""From simulated pictures, through the shipped networks, to a place on the map."""

from plumewatch.alarm_manager.locating.positions import heading
from plumewatch.alarm_manager.raising import Raiser
from plumewatch.alarm_manager.rules import Rule
from plumewatch.evaluation.manifests import Sequence
from plumewatch.evaluation.replay import replay
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.towers import FIRE_LATITUDE, FIRE_LONGITUDE, cameras_facing_fire
from plumewatch.v1.alarms_pb2 import Point


def test_three_towers_place_a_fire_10_km_away_within_200_m(region_of, tmp_path):
    towers, bundle = cameras_facing_fire((960, 540), ignition_s=120), Bundle(SHIPPED)
    inference, verdicts = OnnxInference(bundle, threads=1), []
    for tower in towers:
        (folder := tmp_path / tower.name).mkdir()
        for minute in range(9):
            (folder / f"{minute}.jpg").write_bytes(render_jpeg(tower.scene, 60 * minute))
        stills = Sequence(path=folder, split="val", scene="", label="clear", interval_s=60)
        for each in replay(stills, inference, bundle):
            each.keyframe.view = f"{tower.name}/main"
            verdicts.append(each)

    region = region_of(*(tower.site_entry | {"push": True} for tower in towers))
    region.raiser = Raiser(region.ledger, lambda _: Rule.of(bundle))
    region.take(sorted(verdicts, key=lambda each: each.keyframe.frame))
    [alarm] = region.alarms()
    missed_by_m = heading(Point(latitude=FIRE_LATITUDE, longitude=FIRE_LONGITUDE), alarm.position)[
        1
    ]
    assert alarm.position.towers == 3
    assert missed_by_m < min(200, alarm.position.error_m)
