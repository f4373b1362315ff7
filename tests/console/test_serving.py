"""The console's Python side, without a browser."""

from contextvars import Context
from dataclasses import replace

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from plumewatch.alarm_manager.console.pages import console_pages
from plumewatch.alarm_manager.console.segmenting import segment
from plumewatch.runtime.access import CALLER, STRANGER
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.settings import Settings
from plumewatch.v1.quadtree_pb2 import SegmentRequest
from tests.services.footage import CLEAR, SIZE_WH, stills


def served(path, tile_url=""):
    app = FastAPI()
    app.include_router(console_pages(tile_url))
    return TestClient(app).get(path)


@pytest.mark.parametrize(
    ("tile_url", "hosts"),
    [
        ("", []),
        ("http://maps.example:81/{z}/{x}/{y}.png?key=1", ["http://maps.example:81"]),
        ("https://{s}.tiles.example/{z}/{x}/{y}.png", ["https://*.tiles.example"]),
    ],
)
def test_the_policy_allows_no_other_host_but_the_tile_server(tile_url, hosts):
    policy = served("/", tile_url).headers["content-security-policy"]
    assert [word.rstrip(";") for word in policy.split() if "//" in word] == hosts
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_only_static_files_are_served():
    assert served("/static/js/main.js").status_code == 200
    assert served("/static/..%2Fpages.py").status_code == 404


def test_an_image_reaches_a_quad_tree_in_another_process_in_its_senders_name(room):
    def send(token):
        CALLER.set(replace(STRANGER, token=token))
        request = SegmentRequest(image=stills(CLEAR, 1)[0])
        return segment(Settings(quadtree_address=room.address), request).segmentation

    found = Context().run(send, room.key)
    assert (found.width, found.height) == SIZE_WH
    with pytest.raises(Unavailable, match=r"quad-tree service.*valid key"):
        Context().run(send, "")
