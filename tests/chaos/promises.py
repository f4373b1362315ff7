"""What must hold at the end of every scenario, whatever was done to the system."""

import json

from tests.stack.processes import eventually


def check_promises(world, services, alarm_manager):
    """Returns each camera's alarm."""
    fires, client = world.fires(), alarm_manager.client
    eventually(lambda: world.told_s.keys() >= set(fires))
    # A second alarm for a fire could still be in a queue.
    eventually(lambda: not any(each.metric("consumer_lag") for each in services), timeout_s=600)
    eventually(lambda: all(client.alarm(a.id).HasField("segmentation") for a in client.alarms()))

    listed = list(client.alarms())
    assert sorted(alarm.view for alarm in listed) == sorted(f"{name}/main" for name in fires)
    alarms = {alarm.view.partition("/")[0]: client.alarm(alarm.id) for alarm in listed}
    for camera, alarm in alarms.items():
        # A notice may come twice, but then under the same id.
        assert [alarm_id for alarm_id, _ in world.notices[camera]] == [alarm.id]
        assert client.evidence(alarm.id, "annotated.jpg").startswith(b"\xff\xd8")
    for alarm_id, note in dict(world.acknowledged).items():
        assert client.alarm(alarm_id).acknowledgement.note == note != ""
    return alarms


def errors_logged(services):
    """A dead letter and a failed worker are both logged as errors."""
    lines = [line for each in services for line in each.log.read_text().splitlines()]
    return [line for line in lines if '"level": "error"' in line or "Traceback" in line]


def report(**figures):
    print(json.dumps(figures), flush=True)
