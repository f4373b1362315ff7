"""Signing in, and what a browser may and may not do, on replicas that share only the file."""

import hashlib
import json
import time
from threading import Event

import pytest
from fastapi.testclient import TestClient
from itsdangerous import TimestampSigner

from plumewatch.runtime import access_file, access_gate
from plumewatch.runtime.access_gate import IDLE_S, Gate
from plumewatch.runtime.access_sign_in import COOKIE, Guesses
from plumewatch.runtime.health import Health
from plumewatch.runtime.limits import Uploads
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.web import web_app
from tests.access.people import PASSWORD, access, add_key, add_user, bearer
from tests.access.small_service import services


def replica(file, host="plumewatch.example", **options):
    health = Health({"records": lambda: None}, Event())
    app = web_app(health, services(), Gate(Settings(credentials_file=file)), Uploads(64))
    return TestClient(app, f"http://{host}", follow_redirects=False, **options)


def sign_in(browser, name="Ana", password=PASSWORD, page="/page", **options):
    return browser.post(
        "/sign-in", data={"name": name, "password": password, "next": page}, **options
    )


@pytest.fixture
def browser(file):
    add_user(file, "Ana", "operator")
    return replica(file)


@pytest.fixture
def quick_hash(monkeypatch):
    scrypt = hashlib.scrypt
    monkeypatch.setattr(hashlib, "scrypt", lambda text, **cost: scrypt(text, **cost | {"n": 16}))


def test_a_link_leads_through_the_form_and_any_replica_knows_the_cookie(browser, file):
    asked = browser.get("/page?count=1", headers={"accept": "text/html"})
    assert asked.headers["location"] == "/sign-in?next=%2Fpage%3Fcount%3D1"
    assert browser.get("/api/v1/name").status_code == 401
    assert sign_in(browser, "ana ", page="/page?count=1").headers["location"] == "/page?count=1"
    assert replica(file, cookies=browser.cookies).get("/page").json() == "Ana"
    browser.post("/sign-out")
    assert browser.get("/page").status_code == 401


@pytest.mark.usefixtures("quick_hash")
class TestWithAQuickHash:
    def test_the_cookie_is_hidden_from_scripts_and_secure_behind_a_tls_proxy(self, browser):
        plain = sign_in(browser).headers["set-cookie"]
        assert ("HttpOnly" in plain, "SameSite=lax" in plain, "Secure" in plain) == (1, 1, 0)
        proxied = {"x-forwarded-proto": "https", "origin": "https://plumewatch.example"}
        assert "Secure" in sign_in(browser, headers=proxied).headers["set-cookie"]

    @pytest.mark.parametrize("page", ["//a.example", "/\\a.example", "https://a.example", "/\t/a"])
    def test_the_form_leads_to_no_other_site(self, browser, page):
        assert sign_in(browser, page=page).headers["location"] == "/"

    def test_a_new_password_or_a_revocation_ends_a_sign_in(self, browser, file):
        sign_in(browser)
        access(file, "set-password", "Ana", "--password-stdin", typed="cafe\u0301 at the tower")
        assert browser.get("/page").status_code == 401
        sign_in(browser, password="caf\u00e9 at the tower")
        assert browser.get("/page").status_code == 200
        access(file, "revoke", "Ana")
        assert browser.get("/page").status_code == 401
        add_user(file, "Ana", "admin", "caf\u00e9 at the tower")
        assert browser.get("/page").status_code == 401

    def test_a_console_in_use_stays_signed_in_and_an_idle_one_does_not(self, browser, monkeypatch):
        def status_after(seconds):
            now_s[0] += seconds
            return browser.get("/page").status_code

        now_s = [int(time.time())]
        monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: now_s[0])
        sign_in(browser)
        # The first is a replica whose clock is behind.
        waits_s = (-30, IDLE_S - 1, IDLE_S - 1, IDLE_S)
        assert [status_after(wait_s) for wait_s in waits_s] == [200, 200, 200, 401]

    def test_a_usual_reply_cannot_undo_a_sign_out(self, browser):
        sign_in(browser)
        reply = browser.get("/page")
        assert (reply.status_code, "set-cookie" in reply.headers) == (200, False)

    def test_nothing_in_the_file_lets_anyone_in_and_a_key_is_no_password(self, browser, file):
        key = add_key(file, "dispatch", "admin")
        user, stored = json.loads(file.read_text())["credentials"]
        signed = access_gate._signer(access_file.Credential(**user)).sign(user["hash"]).decode()
        undated = sign_in(replica(file)).cookies[COOKIE].partition(".")[0]
        for token in (signed, undated, user["hash"], stored["hash"], key[:-1], "..", "pwk_"):
            assert browser.get("/page", headers=bearer(token)).status_code == 401
        assert "problem=wrong" in sign_in(browser, "dispatch", key).headers["location"]

    def test_guessing_pauses_that_address_and_not_the_operator(self, browser):
        guesser = TestClient(browser.app, follow_redirects=False, client=("192.0.2.9", 1))
        guesses = [f"guess {number}" for number in range(5)] + [PASSWORD]
        replies = [sign_in(guesser, password=guess).headers["location"] for guess in guesses]
        assert [reply.rpartition("=")[2] for reply in replies] == ["wrong"] * 5 + ["wait"]
        assert [sign_in(browser).headers["location"] for _ in range(7)] == ["/page"] * 7

    def test_an_unreadable_file_lets_nobody_in_until_it_is_mended(self, browser, file):
        sign_in(browser)
        whole = file.read_bytes()
        file.write_bytes(whole[:50])
        refused = browser.get("/page")
        assert (refused.status_code, file.name in refused.text) == (503, False)
        assert browser.get("/healthz").status_code == 200
        file.write_bytes(whole)
        assert browser.get("/page").status_code == 200

    def test_probes_are_open_but_keep_their_causes_from_strangers(self, browser):
        assert browser.get("/readyz").json()["problems"] == {"records": "failing"}
        assert browser.get("/metrics").status_code == 200
        assert browser.get("/metrics", headers={"x-forwarded-for": "192.0.2.9"}).status_code == 401
        sign_in(browser)
        assert browser.get("/readyz").json()["problems"] == {"records": "starting"}
        assert browser.get("/readyz?only=typo").json()["problems"] == {"typo": "no such check"}

    @pytest.mark.parametrize("has_login", [True, False])
    def test_another_site_may_link_here_and_nothing_more(self, browser, has_login):
        def status(method, site=None, dest="empty", **headers):
            headers |= {"sec-fetch-site": site, "sec-fetch-dest": dest} if site else {}
            return browser.request(method, "/api/v1/name", headers=headers).status_code

        sign_in(browser)
        browser = browser if has_login else replica(None, "localhost:8080")
        assert status("POST", "same-origin") == status("GET", "cross-site", "document") == 200
        assert status("POST", origin=str(browser.base_url)) == 200
        assert status("POST", "cross-site", "document") == status("POST", "same-site") == 403
        assert status("GET", "cross-site", "image") == status("GET", "cross-site", "iframe") == 403
        assert status("POST", origin="null") == status("POST", origin="http://localhost:1") == 403


def test_guesses_are_limited_across_addresses_and_across_names_until_a_pause():
    guesses = Guesses()
    assert sum(guesses.take("Ana", f"192.0.2.{number}") for number in range(200)) == 50
    assert sum(guesses.take(f"name {number}", "198.51.100.1") for number in range(200)) == 100
    guesses.counts.expire(time.monotonic() + Guesses.PAUSE_S)
    assert guesses.take("Ana", "198.51.100.1")


def test_with_no_login_only_loopbacks_own_names_are_answered():
    def status(host):
        return replica(None).get("/api/v1/name", headers={"host": host}).status_code

    assert {status(host) for host in ("localhost", "127.0.0.1:8080", "[::1]:8080")} == {200}
    foreign = ("rebound.example", "a_b.example", "localhost.example", "127.0.0.1.example", "[")
    assert {status(host) for host in foreign} == {403}
