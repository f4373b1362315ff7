"""Helm against a real API server, in namespaces that enforce the restricted profile."""

import pytest

from tests.deploy.chart import CHART, VALUES, helm, part_of
from tests.deploy.kubernetes import api_server


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as api:
        yield api


class Release:
    def __init__(self, api, namespace):
        self.api, self.namespace = api, namespace
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        created = {"metadata": {"name": namespace, "labels": labels}}
        api.post("/api/v1/namespaces", json=created).raise_for_status()

    def helm(self, verb, *arguments):
        where = [f"--kubeconfig={self.api.kubeconfig}", f"--namespace={self.namespace}"]
        result = helm(verb, "plumewatch", *arguments, *where)
        assert result.returncode == 0, result.stderr
        assert "warning" not in result.stderr.lower()

    def listed(self, group, plural):
        path = f"{group}/namespaces/{self.namespace}/{plural}"
        reply = self.api.get(path, params={"labelSelector": "app.kubernetes.io/name=plumewatch"})
        return {part_of(each): each for each in reply.json()["items"]}

    def pods(self):
        workloads = self.listed("/apis/apps/v1", "deployments")
        workloads |= self.listed("/apis/apps/v1", "statefulsets")
        return {part: workload["spec"]["template"] for part, workload in workloads.items()}

    def secrets(self):
        return {part: each["data"] for part, each in self.listed("/api/v1", "secrets").items()}

    def admit(self, template):
        """The profile applies to pods, which no controller here makes."""
        spec, volumes = template["spec"], template["spec"].get("volumes", [])
        claim = {"name": "data", "persistentVolumeClaim": {"claimName": "data"}}
        pod = {"metadata": {"name": "pod"}, "spec": spec | {"volumes": [*volumes, claim]}}
        return self.api.post(f"/api/v1/namespaces/{self.namespace}/pods?dryRun=All", json=pod)


@pytest.mark.parametrize("values", VALUES)
def test_install_upgrade_and_roll_back(api, values):
    release = Release(api, values)
    release.helm("install", CHART, *VALUES[values])
    first, first_secrets = release.pods(), release.secrets()
    assert len(first) == (9 if values == "quickstart" else 5)
    assert len(release.listed("/apis/monitoring.coreos.com/v1", "servicemonitors")) == 5
    for pod in first.values():
        reply = release.admit(pod)
        assert reply.status_code == 201, reply.text
    as_root = {"spec": first["ingest"]["spec"] | {"securityContext": {}}}
    assert "violates PodSecurity" in release.admit(as_root).text

    release.helm("upgrade", CHART, *VALUES[values], "--set-literal=site=cameras: []")
    rolled = {part for part, pod in release.pods().items() if pod != first[part]}
    assert rolled == {"ingest", "alarm-manager"}
    assert release.secrets()["site"] != first_secrets["site"]
    assert release.secrets().get("trial") == first_secrets.get("trial")

    release.helm("rollback", "1")
    assert release.pods() == first
    assert release.secrets() == first_secrets


def test_a_new_bundle_gets_an_address_that_no_old_triton_answers(api):
    release = Release(api, "bundles")
    release.helm("install", CHART, *VALUES["gpu"])
    old_pod, old_service = release.pods()["triton"], release.listed("/api/v1", "services")["triton"]
    release.helm("upgrade", CHART, *VALUES["gpu"], "--set=models.url=s3://plumewatch/models/2")
    service = release.listed("/api/v1", "services")["triton"]
    assert service["metadata"]["name"] != old_service["metadata"]["name"]
    assert service["spec"]["clusterIP"] == "None"
    selector = service["spec"]["selector"].items()
    assert selector <= release.pods()["triton"]["metadata"]["labels"].items()
    assert not selector <= old_pod["metadata"]["labels"].items()
