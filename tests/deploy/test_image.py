"""The Dockerfile's build stages, followed without Docker: a temporary folder stands for /."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from plumewatch.inference.bundle import Bundle
from tests.deploy.containers import instructions
from tests.stack.processes import QUIET, ROOT

PREFIX = "/opt/plumewatch"
# The C library's own, and those that Debian's smallest image has for apt.
BASE_LIBRARIES = {"c", "dl", "gcc_s", "m", "mvec", "pthread", "resolv", "rt", "stdc++", "util", "z"}
IMPORT_ALL = """
import importlib, importlib.util, pkgutil, plumewatch
assert not importlib.util.find_spec("torch")
for module in pkgutil.walk_packages(plumewatch.__path__, "plumewatch."):
    if ".migrations." not in module.name:
        importlib.import_module(module.name)
"""


def copy(source, target):
    if source.is_dir():
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(source, target, ignore=unwanted, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    sent = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    env = os.environ | {"PIP_COMPILE": "false"}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    for word, rest in instructions():
        if word == "FROM" and " AS " not in rest:
            break
        if word == "FROM":
            here = folder / rest.split()[-1]
            here.mkdir()
        elif word == "COPY":
            *sources, target = rest.split()
            if stage := re.match(r"--from=(\w+)", rest):
                copy(folder / stage[1], here / target)
                continue
            for source in sources:
                assert source in sent
                copy(ROOT / source, here / target.lstrip("/"))
        elif word == "RUN":
            command = rest.replace(PREFIX, str(folder / "installed"))
            subprocess.run(command, shell=True, cwd=here, env=env, check=True)
    shutil.rmtree(here)
    yield folder / "installed"
    shutil.rmtree(folder)


def test_the_last_stage_runs_that_installation_and_not_as_root():
    last = dict(instructions())
    assert last["COPY"] == f"--from=build {PREFIX} {PREFIX}"
    assert last["ENV"].startswith(f"PATH={PREFIX}/bin:")
    assert int(last["USER"]) > 0


def test_every_module_loads_without_torch(installation, tmp_path):
    subprocess.run(
        [installation / "bin/python", "-c", IMPORT_ALL], cwd=tmp_path, env=QUIET, check=True
    )


def test_it_holds_the_models(installation, tmp_path):
    subprocess.run(
        [installation / "bin/plumewatch", "stage-models", tmp_path], env=QUIET, check=True
    )
    assert Bundle(tmp_path).version == Bundle().version


def test_it_needs_no_library_that_the_base_image_lacks(installation):
    libraries = list(installation.glob("lib/**/*.so"))
    listing = subprocess.run(["ldd", *libraries], capture_output=True, text=True).stdout
    needed = set(re.findall(r"lib(\S+)\.so\S* => /(?:usr/)?lib", listing))
    assert "c" in needed
    assert needed <= BASE_LIBRARIES
