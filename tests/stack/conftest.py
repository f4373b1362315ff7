"""Real servers. Each starts when a test first asks for it."""

import uuid

import psycopg
import pytest

from plumewatch.inference.bundle import SHIPPED
from tests.stack import servers
from tests.stack.rtsp import MediaMtx


@pytest.fixture
def mediamtx(tmp_path):
    with MediaMtx(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with servers.kafka(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture(scope="session")
def triton(tmp_path_factory):
    with servers.triton(tmp_path_factory.mktemp("triton"), SHIPPED) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with servers.s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def unique():
    """A name that keeps one test's topics, keys and tables from another's."""
    return f"t{uuid.uuid4().hex[:10]}"


@pytest.fixture
def postgres_url(postgres, unique):
    with psycopg.connect(f"{postgres.url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {unique}")
    return f"{postgres.url}/postgres?options=-csearch_path%3D{unique}"


@pytest.fixture
def s3_url(s3, unique, monkeypatch):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    return f"s3://plumewatch/{unique}"
