import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from plumewatch.cli.simulated_site import simulated_site
from plumewatch.runtime.site_file import read_site
from tests.deploy.chart import CHART
from tests.deploy.compose import compose_config, compose_services
from tests.stack.processes import ROOT, installed


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return compose_services(tmp_path_factory.mktemp("compose"), "docker-compose.gpu.yml")


def binds(service):
    volumes = service.get("volumes", [])
    return {each["target"]: Path(each["source"]) for each in volumes if each["type"] == "bind"}


def test_it_has_no_default_password(tmp_path):
    (tmp_path / ".env").touch()
    assert "run deploy/make-passwords.sh" in compose_config(tmp_path).stderr


def test_passwords_are_made_once_and_kept_private(tmp_path, services):
    first = compose_services(tmp_path)["postgres"]["environment"]
    assert first == compose_services(tmp_path)["postgres"]["environment"]
    assert first != services["postgres"]["environment"]
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0


def test_ports_are_published_on_loopback_only(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert len({port["published"] for port in ports}) == len(ports)


def test_the_override_gives_triton_a_gpu(services):
    [device] = services["triton"]["deploy"]["resources"]["reservations"]["devices"]
    assert device["capabilities"] == ["gpu"]


def test_compose_and_the_chart_name_the_same_images(services):
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    for name, image in (values["trial"]["images"] | {"triton": values["triton"]["image"]}).items():
        assert services[name]["image"] == image


def test_prometheus_takes_its_files(tmp_path, services):
    for target, source in binds(services["prometheus"]).items():
        (tmp_path / Path(target).name).write_bytes(source.read_bytes())
    check = [installed("prometheus") / "bin/promtool", "check", "config", "prometheus.yml"]
    assert "rules found" in subprocess.check_output(check, cwd=tmp_path, text=True)


def test_grafana_is_pointed_at_the_dashboards(services):
    mounted = binds(services["grafana"])
    assert all(source.exists() for source in mounted.values())
    [provider] = yaml.safe_load((ROOT / "deploy/grafana/dashboards.yaml").read_text())["providers"]
    assert len(list(mounted[provider["options"]["path"]].glob("*.json"))) == 3


def test_the_site_file_puts_the_simulated_cameras_where_they_are(services):
    written = read_site(binds(services["ingest"])["/etc/plumewatch/site.yaml"])
    with ExitStack() as servers:
        simulated = simulated_site(servers)
    but_the_urls = {"cameras": {"__all__": {"url"}}}
    assert written.model_dump(exclude=but_the_urls) == simulated.model_dump(exclude=but_the_urls)
