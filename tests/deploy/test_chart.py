"""What the chart renders, and what it refuses."""

import json

import pytest

from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site_file import read_site
from tests.deploy.chart import CHART, VALUES, helm, render, selects


@pytest.fixture(scope="module")
def agency():
    return render(*VALUES["gpu"])


def test_with_no_values_it_lists_all_that_is_missing():
    error = helm("template", CHART).stderr
    for value in ("image", "site", "access.existingSecret", "kafka.brokers", "s3.url", "postgres"):
        assert f"\n- {value}" in error


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=triton.gpu=1", "'gpu' not allowed"),
        ("--set=settings.media_GB=5", "'media_GB' not allowed"),
        ("--set=kafka.password=secret", "'password' not allowed"),
        ("--set=kafka.brokers={kafka}", "/kafka/brokers/0"),
        ("--set=models.encoder=resnet", "'compact', 'resnet50'"),
        ("--set=kafka.passwordSecret=", "give both or neither"),
        ("--set=kafka.partitions=2", "tube-builder: replicas beyond kafka.partitions"),
        ("--set=services.quadtree.replicas=5", "quadtree: autoscaling.maxReplicas is below"),
        ("--set=triton.gpus=0,triton.tensorrt=FP16", "TensorRT needs a GPU"),
        ("--set=triton.autoscaling.enabled=true", "give a metric of Triton's own"),
        ("--set=trial.enabled=true", "a trial has servers of its own"),
        ("--set-json=networkPolicy.clients=[]", "list the Ingress controller"),
        ("--set-literal=site=settings: {media_gb: 5}", "move its `settings`"),
    ],
)
def test_a_mistake_is_named(option, message):
    result = helm("template", CHART, *VALUES["gpu"], option)
    assert result.returncode
    assert message in result.stderr


def test_a_site_that_helm_has_parsed_is_refused():
    result = helm("template", CHART, *VALUES["quickstart"], "--set=site.cameras[0].name=ridge")
    assert "give the site file as text" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_site_file_arrives_as_it_was_saved(tmp_path, encoding):
    saved = tmp_path / "site.yaml"
    saved.write_text("# Peña\r\ncameras: [{name: no, push: true, azimuth_deg: 045}]", encoding)
    manifests = render(*VALUES["quickstart"], f"--set-file=site={saved}")
    containers = manifests.containers(tmp_path, {"credentials": {}})
    [ingest] = [each for each in containers if each.name == "ingest"]
    [camera] = read_site(ingest.mounts[ingest.env["PLUMEWATCH_SITE"]]).cameras
    assert (camera.name, camera.azimuth_deg) == ("no", 45)


def test_a_site_file_that_helm_could_not_store_is_refused(tmp_path):
    (tmp_path / "site.yaml").write_text("cameras: []", "utf-16")
    result = helm("template", CHART, *VALUES["gpu"], f"--set-file=site={tmp_path}/site.yaml")
    assert "save the file as UTF-8" in result.stderr


def test_the_schema_s_settings_exist():
    schema = json.loads((CHART / "values.schema.json").read_text())
    assert schema["properties"]["settings"]["properties"].keys() <= Settings.model_fields.keys()


def test_triton_takes_a_gpu_unless_told_that_there_is_none(agency):
    def limits(manifests):
        return manifests.pods["triton"]["spec"]["containers"][0]["resources"]["limits"]

    assert limits(agency)["nvidia.com/gpu"] == 1
    assert "nvidia.com/gpu" not in limits(render(*VALUES["cpu"]))


def test_the_choice_of_models_reaches_those_that_use_it():
    choice = "--set=models.encoder=resnet50,triton.tensorrt=FP16"
    pods = render(*VALUES["gpu"], choice).pods
    variables = pods["tube-builder"]["spec"]["containers"][0]["env"]
    assert {"name": "PLUMEWATCH_ENCODER", "value": "resnet50"} in variables
    assert "--tensorrt=FP16" in pods["triton"]["spec"]["initContainers"][0]["args"]


def test_each_trial_has_passwords_of_its_own():
    one, other = (render(*VALUES["quickstart"]).of_kind("Secret")["trial"]["data"] for _ in "12")
    assert not set(one.values()) & set(other.values())


def test_the_network_policies_admit_each_caller_and_no_other_part(tmp_path):
    manifests = render(*VALUES["quickstart"], "--set=models.url=s3://plumewatch/models")
    containers = manifests.containers(tmp_path, {"credentials": {}})
    site = next(tmp_path.glob("ingest/site/site.yaml")).read_text()
    needed = {
        (part, *target)
        for part in manifests.pods
        for each in containers
        if each.name in (part, f"{part}-stage-models")
        for address, target in manifests.routes().items()
        if address in str(each.env) + site * (part == "ingest") and target[0] != part
    }
    policies = manifests.of_kind("NetworkPolicy")
    assert policies.keys() == manifests.pods.keys()
    admitted = {
        (caller, part, port["port"])
        for part, policy in policies.items()
        if selects(policy["spec"]["podSelector"]["matchLabels"], manifests.pods[part])
        for rule in policy["spec"]["ingress"]
        for port in rule["ports"]
        for peer in rule["from"]
        for caller, pod in manifests.pods.items()
        if "podSelector" in peer and selects(peer["podSelector"]["matchLabels"], pod)
    }
    assert admitted == needed


def test_the_rules_and_dashboards_are_shipped(agency):
    groups = agency.of_kind("PrometheusRule")["rules"]["spec"]["groups"]
    alerts = [rule for group in groups for rule in group["rules"] if "alert" in rule]
    assert alerts
    for alert in alerts:
        assert alert["annotations"]["runbook_url"].startswith("https://wiki.example/")
        assert alert["labels"]["namespace"] == "fire"
    assert 'namespace="fire"' in str(groups)
    assert "namespace=~" not in str(groups)
    dashboards = agency.of_kind("ConfigMap")["dashboards"]["data"]
    assert len(dashboards) == 3
    assert all(json.loads(text)["panels"] for text in dashboards.values())
