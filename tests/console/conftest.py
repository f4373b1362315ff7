import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.control_room import PASSWORD, ControlRoom

DESK, PHONE = {"width": 1440, "height": 900}, {"width": 375, "height": 740}
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PATIENCE_MS = 120_000


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    with ControlRoom(tmp_path_factory.mktemp("control-room")) as started:
        yield started


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is missing: run `make test-console`"
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def visit(browser, room):
    """Opens a path as a role. A script error, blocked content or foreign request fails the test."""
    contexts, faults = [], []

    def note_request(request):
        if not request.url.removeprefix("blob:").startswith((f"{room.url}/", "data:")):
            faults.append(request.url)

    def note_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(path, role="operator", phone=False):
        # The browser's zone is not the site's, which is the one to be shown.
        options = {"base_url": room.url, "timezone_id": "Asia/Tokyo", "is_mobile": phone}
        context = browser.new_context(viewport=PHONE if phone else DESK, has_touch=phone, **options)
        contexts.append(context)
        context.set_default_timeout(_PATIENCE_MS)
        if role:
            context.request.post("/sign-in", form={"name": f"duty-{role}", "password": PASSWORD})
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", note_request)
        page.on("console", note_message)
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
