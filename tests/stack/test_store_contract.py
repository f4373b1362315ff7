"""One contract for the media store: a folder, and S3."""

import time
from threading import Event

import pytest

from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.retention import sweep
from plumewatch.runtime.store import open_store


@pytest.fixture(params=["folder", "s3"])
def location(request, tmp_path):
    return (
        str(tmp_path / "media") if request.param == "folder" else request.getfixturevalue("s3_url")
    )


@pytest.fixture
def store(location):
    return open_store(location)


def keys(store, folder=""):
    return sorted(file.key for file in store.list(folder))


def test_what_is_put_comes_back_in_another_process(store, location):
    content = bytes(range(256)) * 30_000
    store.put("working/a.picture", b"first")
    store.put("working/a.picture", content)
    assert open_store(location).get("working/a.picture") == content


def test_a_missing_key_cannot_be_read_but_can_be_deleted(store):
    store.put("working/a", b"x")
    store.delete("working/a")
    store.delete("working/a")
    with pytest.raises(FileNotFoundError):
        store.get("working/a")


def test_a_listing_goes_to_any_depth_and_stays_in_its_folder(store):
    assert keys(store) == []
    for key in ("evidence/1/a.jpg", "evidence/b é.jpg", "evidence-not/c"):
        store.put(key, b"12345")
    assert keys(store, "evidence") == ["evidence/1/a.jpg", "evidence/b é.jpg"]
    assert len(keys(store)) == 3
    for file in store.list():
        assert store.get(file.key) == b"12345"
        assert (file.size, file.modified_s) == (5, pytest.approx(time.time(), abs=600))


@pytest.mark.parametrize("key", ["../outside", "/absolute", "a//b", ""])
def test_a_key_cannot_leave_the_store(store, key):
    with pytest.raises(ValueError, match="not a key"):
        store.put(key, b"x")


def test_working_media_expires_by_size_then_by_age_and_evidence_stays(store):
    store.put("evidence/1/loop.gif", bytes(400))
    store.put("state/cameras/ridge", bytes(10))
    store.put("working/old", bytes(400))
    time.sleep(1.1)  # S3 tells the time in whole seconds
    store.put("working/new", bytes(400))
    sweep(store, 3600, 1200, Event())
    assert keys(store, "working") == ["working/new", "working/old"]
    sweep(store, 3600, 1000, Event())
    assert keys(store, "working") == ["working/new"]
    sweep(store, -5, 1000, Event())
    assert keys(store) == ["evidence/1/loop.gif", "state/cameras/ridge"]


def test_a_store_that_cannot_be_written_is_unavailable(location, tmp_path, monkeypatch):
    (tmp_path / "media").write_text("a file where the folder should be")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped-secret")
    with pytest.raises(Unavailable) as caught:
        open_store(location).put("working/a", b"x")
    assert location in str(caught.value)
    assert "mistyped-secret" not in str(caught.value)
