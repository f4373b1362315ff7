"""The rendered chart and Compose file start working systems. local.py says what is replaced."""

import re
import subprocess
from contextlib import closing

import httpx2
import pytest
import yaml
from sqlalchemy import select

from plumewatch.alarm_manager.coverage.tables import views
from plumewatch.alarm_manager.database import Database
from plumewatch.runtime.settings import Settings, variable
from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.scene import Scene
from tests.deploy.chart import VALUES, render
from tests.deploy.compose import compose_containers, compose_services
from tests.deploy.local import LocalStack
from tests.stack.processes import ROOT, eventually, installed
from tests.stack.servers import certificate

VARIABLES = {*map(variable, Settings.model_fields), "PLUMEWATCH_SITE", "PLUMEWATCH_MODELS"}
OPENAPI = "/openapi.json"
PICTURE = render_jpeg(Scene(0, (320, 180)), 0)


def serves_metrics(address):
    text = httpx2.get(f"http://{address}/metrics", timeout=60).text
    return re.search(r"^(plumewatch|nv)_", text, re.MULTILINE)


def check_works(stack):
    # An unknown variable is ignored, so a misspelt one might not stop anything.
    for container in stack.containers.values():
        assert {name for name in container.env if name.startswith("PLUMEWATCH_")} <= VARIABLES
    eventually(lambda: not stack.failing_probes())
    alarms = stack["alarm-manager"]
    assert (
        httpx2.get(f"{alarms.url}/api/v1/alarms", verify=alarms.tls, timeout=60).status_code == 401
    )
    eventually(lambda: alarms.metric("events_total", topic="verdicts", outcome="handled"))
    status, body = alarms.http("/api/v1/segmentations", PICTURE, {"Content-Type": "image/jpeg"})
    assert status == 200, body


def check_watches_simulated_cameras(stack):
    def analysed():
        listed = stack["alarm-manager"].json("/api/v1/coverage/views")["views"]
        return [view for view in listed if view["level"] in ("full", "reduced")]

    eventually(lambda: len(analysed()) == 5)


def test_an_agency_s_installation_works(stack):
    check_works(stack)
    assert stack.containers["ingest"].env["RIDGE_PASSWORD"] == "camera-secret"
    assert "RIDGE_PASSWORD" not in stack.containers["alarm-manager"].env
    assert "DISPATCH_URL" not in stack.containers["ingest"].env


def test_the_canary_reaches_the_dead_man_url(stack):
    eventually(lambda: "/dead-man" in stack.heard)


def test_a_backup_restores_as_the_manual_says(stack, postgres, tmp_path):
    eventually(lambda: stack["alarm-manager"].json("/api/v1/coverage/views")["views"])
    programs, dump = installed("postgres") / "bin", tmp_path / "plumewatch.dump"
    old, new = f"{postgres.url}/agency", f"{postgres.url}/restored"
    for program, *arguments in (
        ["pg_dump", "--format", "custom", "--file", dump, old],
        ["createdb", "--maintenance-db", old, "restored"],
        ["pg_restore", "--no-owner", "--single-transaction", "--dbname", new, dump],
    ):
        subprocess.run([programs / program, *arguments], check=True)
    with closing(Database(new)) as database, database.transaction() as connection:
        assert set(connection.scalars(select(views.c.id))) == {"tower-0/main", "tower-1/main"}


def test_the_service_monitors_lead_to_metrics(stack):
    assert len(stack.targets) == 5
    assert all(map(serves_metrics, stack.targets.values()))


@pytest.mark.parametrize("service", ["ingest", "alarm-manager"])
def test_the_ingress_leads_each_rest_route_to_its_service(stack, service):
    [rule] = render(*VALUES["cpu"]).of_kind("Ingress")["web"]["spec"]["rules"]
    behind = {each["path"]: each["backend"]["service"]["name"] for each in rule["http"]["paths"]}
    paths = [each for each in stack[service].json(OPENAPI)["paths"] if each.startswith("/api/")]
    reached = {behind[max(filter(path.startswith, behind), key=len)] for path in paths}
    assert {stack.routes[f"{name}:8080"][0] for name in reached} == {service}


def test_the_quickstart_works_with_tls(tmp_path, credentials, kafka):
    manifests = render(*VALUES["quickstart"], "--set=access.tlsSecret=tls,kafka.prefix=trial")
    key, secrets = credentials
    pem, private = (file.read_text() for file in certificate(tmp_path))
    secrets = secrets | {"tls": {"ca.crt": pem, "tls.crt": pem, "tls.key": private}}
    containers = manifests.containers(tmp_path, secrets)
    outside = {advertised(containers): kafka.address}
    assert outside.keys() <= manifests.routes().keys()
    with LocalStack(tmp_path, containers, manifests.routes(), outside, key) as stack:
        check_works(stack.start())
        check_watches_simulated_cameras(stack)


def test_compose_works(tmp_path, kafka):
    services = compose_services(tmp_path)
    containers = compose_containers(tmp_path, services)
    routes = {"postgres:5432": ("postgres", 5432)} | {
        f"{each.name}:{port}": (each.name, int(port))
        for each in containers
        for port in re.findall(r"port=(\d+)", " ".join(each.arguments))
    }
    outside = {advertised(containers): kafka.address}
    own_topics = {"PLUMEWATCH_KAFKA_PREFIX": "compose"}
    with LocalStack(tmp_path, containers, routes, outside, env=own_topics) as stack:
        alarms = stack.start()["alarm-manager"]
        password = services["first-user"]["environment"]["ADMIN_PASSWORD"]
        login = {"name": "admin", "password": password}
        reply = httpx2.post(f"{alarms.url}/sign-in", data=login, timeout=60)
        [alarms.key] = reply.cookies.values()
        check_works(stack)
        check_watches_simulated_cameras(stack)

        for name, service in services.items():
            for port in service.get("ports", []):
                assert name in ("prometheus", "grafana") or f"{name}:{port['target']}" in routes
        for job in yaml.safe_load((ROOT / "deploy/prometheus.yaml").read_text())["scrape_configs"]:
            address = stack.address(*routes[job["static_configs"][0]["targets"][0]])
            assert serves_metrics(address)


def advertised(containers):
    [broker] = [each for each in containers if each.name == "kafka"]
    return broker.env["KAFKA_ADVERTISED_LISTENERS"].removeprefix("PLAINTEXT://")
