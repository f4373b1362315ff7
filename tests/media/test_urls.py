import pytest

from plumewatch.media.sources import source_name
from plumewatch.media.urls import parse_url


@pytest.mark.parametrize(
    "password", ["secret", "p@ss", "p#ss", "123#x", "a:b", "a/b?c", "p@ss/w@rd", "50% é", "@"]
)
@pytest.mark.parametrize(
    "address", ["10.0.0.5/live", "cam.example:554/a@2x.jpg", "[::1]:80/a?by=me@x.example", "cam"]
)
def test_a_password_needs_no_escaping(password, address):
    url = parse_url(f"rtsp://admin:{password}@{address}")
    assert (url.user, url.password, url.address) == ("admin", password, address)
    assert url.name == f"rtsp://admin@{address}"
    assert parse_url(url.with_login()).password == password
    assert url.redact(f"cannot open {url.with_login()}").count("admin:***") == 1


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("ridge/a@b.jpg", "ridge/a@b.jpg"),
        ("http://cam:8080/a@2x.jpg", "http://cam:8080/a@2x.jpg"),
        ("http://cam/a?next=me@10.0.0.1", "http://cam/a?next=me@10.0.0.1"),
        ("RTSP://admin:12/34@10.0.0.5/a", "RTSP://admin@10.0.0.5/a"),
        ("rtsp://admin:12/34@cam.example/a", "rtsp://admin@cam.example/a"),
        ("http://me@x.example:secret@cam.example/a", "http://me@x.example@cam.example/a"),
        ("http://cam/a?usr=me&pwd=s#cret&n=1", "http://cam/a?usr=me&pwd=***&n=1"),
        ("http://cam/a?loginuse=me&loginpas=secret", "http://cam/a?loginuse=me&loginpas=***"),
        ("http://cam/a?Token=secret", "http://cam/a?Token=***"),
        ("rtsp://cam/user=me_password=secret_channel=1", "rtsp://cam/user=me_password=***"),
    ],
)
def test_a_name_holds_no_password(source, name):
    assert source_name(source) == name
