"""Reads the Compose files through Compose itself."""

import json
import re
import subprocess

from tests.deploy.containers import Container
from tests.stack.processes import ROOT, installed


def compose_config(folder, *overrides):
    """Passwords come from `folder`/.env alone."""
    command = [installed("kubernetes") / "bin/docker-compose", "--env-file", folder / ".env"]
    for file in ("docker-compose.yml", *overrides):
        command += ["--file", ROOT / file]
    command += ["config", "--format", "json"]
    return subprocess.run(command, capture_output=True, text=True, env={"HOME": str(folder)})


def compose_services(folder, *overrides):
    subprocess.run([ROOT / "deploy/make-passwords.sh"], cwd=folder, check=True)
    result = compose_config(folder, *overrides)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.replace("$$", "$"))["services"]


def compose_containers(folder, services):
    def source(volume):
        local = folder / "volumes" / volume["source"].lstrip("/")
        if volume["type"] == "volume":
            local.mkdir(parents=True, exist_ok=True)
        else:
            local.parent.mkdir(parents=True, exist_ok=True)
            local.write_bytes((ROOT / volume["source"]).read_bytes())
        return local

    return [
        Container(
            name=name,
            image=service["image"],
            entrypoint=service["entrypoint"],
            arguments=service["command"] or [],
            env=service.get("environment", {}),
            mounts={volume["target"]: source(volume) for volume in service.get("volumes", [])},
            runs_once="restart" not in service,
            probes=re.findall(r"http://[^']+", str(service.get("healthcheck"))),
        )
        for name, service in services.items()
        if name not in ("prometheus", "grafana")
    ]
