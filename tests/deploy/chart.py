"""Renders the chart, and reads the result as Kubernetes would."""

import base64
import subprocess
from pathlib import Path

import yaml

from tests.deploy.containers import Container
from tests.stack.processes import ROOT, installed

CHART = ROOT / "helm/plumewatch"
_AGENCY = ["--values", Path(__file__).with_name("agency.yaml")]
_TRIAL = ["--set", "image=registry.example/plumewatch:1,access.existingSecret=credentials"]
VALUES = {
    "gpu": _AGENCY,
    "cpu": ["--values", CHART / "values-cpu.yaml", *_AGENCY],
    "quickstart": ["--values", CHART / "values-quickstart.yaml", *_TRIAL],
}


def helm(*arguments):
    command = [installed("kubernetes") / "bin/helm", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def render(*options):
    result = helm("template", "plumewatch", CHART, "--namespace", "fire", *options)
    assert result.returncode == 0, result.stderr
    return Manifests(result.stdout)


def part_of(resource):
    return resource["metadata"]["labels"]["app.kubernetes.io/component"]


def selects(labels, resource):
    return labels.items() <= resource["metadata"]["labels"].items()


class Manifests:
    def __init__(self, text):
        self.resources = [each for each in yaml.safe_load_all(text) if each]
        self.pods = {
            part: workload["spec"]["template"]
            for kind in ("Deployment", "StatefulSet")
            for part, workload in self.of_kind(kind).items()
        }

    def of_kind(self, kind):
        return {part_of(each): each for each in self.resources if each["kind"] == kind}

    def routes(self):
        """Where each Service's NAME:PORT leads: to a part, and a port of its container."""
        return {
            f"{service['metadata']['name']}:{port['port']}": self._target(service, port["name"])
            for service in self.of_kind("Service").values()
            for port in service["spec"]["ports"]
        }

    def scraped(self):
        """The part and the port of each Prometheus job."""
        return {
            endpoint["relabelings"][0]["replacement"]: self._target(service, endpoint["port"])
            for monitor in self.of_kind("ServiceMonitor").values()
            for service in self.of_kind("Service").values()
            if selects(monitor["spec"]["selector"]["matchLabels"], service)
            for endpoint in monitor["spec"]["endpoints"]
        }

    def containers(self, folder, secrets):
        """`secrets` are those that the agency makes: a dict of texts for each name."""
        secrets = secrets | {
            each["metadata"]["name"]: {
                key: base64.b64decode(value).decode() for key, value in each["data"].items()
            }
            for each in self.of_kind("Secret").values()
        }
        containers = []
        for part, pod in self.pods.items():
            claims = self.of_kind("StatefulSet").get(part, {}).get("spec", {})
            sources = [claim["metadata"] for claim in claims.get("volumeClaimTemplates", [])]
            volumes = {
                source["name"]: _volume(folder / part / source["name"], source, secrets)
                for source in sources + pod["spec"].get("volumes", [])
            }
            for spec in pod["spec"].get("initContainers", []) + pod["spec"]["containers"]:
                containers.append(_container(part, spec, volumes, secrets))
        return containers

    def _target(self, service, port_name):
        [port] = [each for each in service["spec"]["ports"] if each["name"] == port_name]
        [part] = [
            part for part, pod in self.pods.items() if selects(service["spec"]["selector"], pod)
        ]
        return part, _ports(self.pods[part]["spec"]["containers"][0])[port["targetPort"]]


def _ports(spec):
    return {port["name"]: port["containerPort"] for port in spec.get("ports", [])}


def _volume(folder, source, secrets):
    folder.mkdir(parents=True)
    if "secret" in source:
        for key, text in secrets[source["secret"]["secretName"]].items():
            (folder / key).write_text(text)
    return folder


def _container(part, spec, volumes, secrets):
    env = {}
    for source in spec.get("envFrom", []):
        env |= secrets[source["secretRef"]["name"]]
    for variable in spec.get("env", []):
        held = variable.get("valueFrom", {}).get("secretKeyRef")
        env[variable["name"]] = secrets[held["name"]][held["key"]] if held else variable["value"]
    probes = [spec.get(f"{kind}Probe", {}) for kind in ("startup", "readiness", "liveness")]
    return Container(
        name=part if spec["name"] == part else f"{part}-{spec['name']}",
        image=spec["image"],
        entrypoint=spec.get("command"),
        arguments=spec.get("args", []),
        env=env,
        mounts={
            mount["mountPath"]: volumes[mount["name"]] / mount.get("subPath", "")
            for mount in spec.get("volumeMounts", [])
        },
        runs_once=spec["name"] != part,
        probes=[
            f"{get.get('scheme', 'http').lower()}://127.0.0.1:{_ports(spec)[get['port']]}"
            + get["path"]
            for get in (probe["httpGet"] for probe in probes if "httpGet" in probe)
        ],
    )
