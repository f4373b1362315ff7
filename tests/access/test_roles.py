"""Every route and call of `plumewatch up`, against every role and every scope of key.

What each should need is stated here a second time, by its method and name.
"""

import re
from contextlib import ExitStack, suppress
from threading import Event
from urllib.parse import urlencode

import grpc
import httpx2
import pytest
from fastapi.routing import iter_route_contexts
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from pydantic import SecretStr

from plumewatch.cli.back_ends import BackEnds
from plumewatch.cli.wiring import SERVICES
from plumewatch.inference.bundle import Bundle
from plumewatch.runtime.access import ROLES, Permission, needed_by
from plumewatch.runtime.access_gate import Gate
from plumewatch.runtime.health import Health
from plumewatch.runtime.limits import Uploads
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.site import Site
from plumewatch.runtime.web import web_app
from plumewatch.simulator.recording import render_jpeg
from tests.access.people import PASSWORD, bearer
from tests.services.footage import CLEAR, FIRE, stills
from tests.stack.deployments import Plumewatch
from tests.stack.processes import eventually

ADMIN = {"admin"}
OPERATORS = ADMIN | {"operator"}
READERS = OPERATORS | {"viewer"}
ANALYSTS, CAMERAS = OPERATORS | {"infer", "report"}, ADMIN | {"push"}
KNOWN = READERS | ANALYSTS | CAMERAS
ANYONE = KNOWN | {"nobody", "forger"}
# The first match counts.
ROUTES = {
    r"GET /(healthz|readyz|metrics|sign-in)|POST /sign-(in|out)": ANYONE,
    r"GET /openapi.json": KNOWN,
    r"GET .*": READERS,
    r"(POST|PUT) /api/v1/cameras/{camera}/frames": CAMERAS,
    r"POST /api/v1/segmentations": ANALYSTS,
    r"\w+ /api/v1/exclusions.*": ADMIN,
    r"\w+ /api/v1/(alarms|silences).*": OPERATORS,
}
CALLS = {
    r"Check|Watch|List": ANYONE,
    r"ServerReflectionInfo": KNOWN,
    r"(List|Get|Watch|Suggest)\w+": READERS,
    r"PushFrame": CAMERAS,
    r"Verify|Segment": ANALYSTS,
    r"\w+Exclusion": ADMIN,
    r"\w+(Alarms?|Silence)": OPERATORS,
}


def expected(rules, name):
    found = [who for pattern, who in rules.items() if re.fullmatch(pattern, name)]
    assert found, f"say who may use {name}"
    return found[0]


@pytest.fixture(scope="module")
def keys(secured):
    return secured.keys | {"nobody": "", "forger": "pwk_" + "0" * 48}


@pytest.fixture(scope="module")
def cookies(secured):
    def sign_in(name):
        form = {"name": name, "password": PASSWORD}
        reply = httpx2.post(f"{secured.url}/sign-in", data=form, verify=secured.tls, timeout=180)
        assert "Secure" in reply.headers["set-cookie"]
        return reply.headers["set-cookie"].partition(";")[0]

    return {role: sign_in(role) for role in ROLES}


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    """From the app itself, since OpenAPI leaves the pages out."""
    folder = tmp_path_factory.mktemp("routes")
    database_url = SecretStr(f"sqlite:///{folder}/alarms.sqlite")
    settings = Settings(data_dir=folder, media_url=f"{folder}/media", database_url=database_url)
    with ExitStack() as closing:
        back_ends = BackEnds(settings, Bundle(), closing)
        services = [build(back_ends, Site(), Event()) for build in SERVICES.values()]
        app = web_app(Health({}, Event()), services, Gate(settings), Uploads(64))
        return list(iter_route_contexts(app.routes))


def test_every_route_against_every_key_and_user(secured, routes, keys, cookies):
    callers = [(scope, bearer(key)) for scope, key in keys.items()]
    callers += [(role, {"cookie": cookie}) for role, cookie in cookies.items()]
    assert {route.path for route in routes} > secured.json("/openapi.json")["paths"].keys()
    assert [route.path for route in routes if not needed_by(route.endpoint)] == []

    wrong = []
    with httpx2.Client(base_url=secured.url, verify=secured.tls, timeout=180) as http:
        for route, method in ((each, method) for each in routes for method in each.methods):
            allowed = expected(ROUTES, f"{method} {route.path}")
            is_page = method == "GET" and not route.path.startswith("/api/")
            if is_page and needed_by(route.endpoint) is Permission.PUBLIC:
                # The console's files are the same for everyone, and get their data from the API.
                allowed = ANYONE
            for who, headers in callers:
                http.cookies.clear()
                path = re.sub(r"{.*?}", "x", route.path)
                status = http.request(method, path, headers=headers).status_code
                refusal = None if who in allowed else 403 if who in KNOWN else 401
                if status != refusal and (refusal or status in (401, 403, 405, 500)):
                    wrong.append(f"{method} {route.path} gave {who} {status}")
    assert wrong == []


def test_every_call_against_every_key(secured, keys):
    def code(path, key):
        call = channel.unary_stream(path)(b"", 180, tuple(bearer(key).items()))
        try:
            # A stream of changes says in its headers that it is open.
            if "revision" not in dict(call.initial_metadata() or ()):
                next(call, None)
        except grpc.RpcError as error:
            return error.code().name
        call.cancel()
        return "OK"

    trusted = grpc.ssl_channel_credentials(secured.log.with_name("ca.pem").read_bytes())
    login = grpc.access_token_call_credentials(secured.key)
    with grpc.secure_channel(
        secured.address, grpc.composite_channel_credentials(trusted, login)
    ) as channel:
        described = ProtoReflectionDescriptorDatabase(channel)
        apis = list(map(DescriptorPool(described).FindServiceByName, described.get_services()))
    assert sum(api.full_name.startswith("plumewatch.") for api in apis) == len(SERVICES)

    wrong = []
    with grpc.secure_channel(secured.address, trusted) as channel:
        for api, method in ((each, method) for each in apis for method in each.methods_by_name):
            for who, key in keys.items():
                found = code(f"/{api.full_name}/{method}", key)
                refusal = "PERMISSION_DENIED" if who in KNOWN else "UNAUTHENTICATED"
                answers = ("OK", "INVALID_ARGUMENT", "NOT_FOUND")
                if found not in (answers if who in expected(CALLS, method) else [refusal]):
                    wrong.append(f"{method} gave {who} {found}")
    assert wrong == []


def test_the_quadtree_service_knows_who_dropped_an_image_on_the_console(secured, cookies):
    def status(query, headers):
        headers = {"Authorization": ""} | {name.title(): value for name, value in headers.items()}
        return secured.http(f"/api/v1/segmentations{query}", stills(CLEAR, 1)[0], headers)[0]

    assert status("", {"cookie": cookies["operator"]}) == 200
    assert status("", bearer(secured.keys["infer"])) == 200
    assert status("?report_alarm=true", bearer(secured.keys["infer"])) == 403
    assert status("?report_alarm=true", bearer(secured.keys["report"])) == 200


def test_no_secret_reaches_the_log_the_metrics_the_api_or_the_data(secured, routes, cookies):
    secured.http("/sign-in", urlencode({"name": PASSWORD, "password": PASSWORD}).encode())
    secured.http(f"/api/v1/alarms?key={secured.key}")
    secured.client.segment(render_jpeg(FIRE, 1500), report_alarm=True)
    eventually(lambda: secured.json("/api/v1/receivers")["receivers"][0]["problem"])
    eventually(lambda: any(view.problem for view in secured.client.views()))

    paths = [route.path for route in routes if "GET" in route.methods and "{" not in route.path]
    written = [secured.http(path)[1] for path in paths]
    for file in (secured.log, *secured.log.with_name("plumewatch-data").rglob("*")):
        # Files come and go while it runs.
        with suppress(FileNotFoundError, IsADirectoryError):
            written.append(file.read_bytes())
    assert b"sign-in refused" in b"".join(written)
    proofs = [re.search(r"[0-9a-f]{64}", cookie)[0] for cookie in cookies.values()]
    for secret in (PASSWORD, PASSWORD.lower(), *secured.secrets, *proofs):
        assert secret.encode() not in b"".join(written)


def test_a_second_up_cannot_reach_the_same_data_without_a_login(secured):
    with pytest.raises(AssertionError, match="plumewatch-data is in use by another"):
        Plumewatch(secured.log.parent, "up").start().stop()
