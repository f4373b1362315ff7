import os
import subprocess
import sys
import zipfile
from pathlib import Path

from plumewatch.simulator.recording import write_stills
from plumewatch.simulator.scene import Scene

ROOT = Path(__file__).parents[1]
DETECT = """
import sys
sys.modules["torch"] = None
from plumewatch.cli.main import main
from plumewatch.inference.bundle import SHIPPED
print(SHIPPED)
main()
"""


def test_the_wheel_detects_with_its_own_weights(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "resnet50_" in name or "layers" in name]
        wheel.extractall(tmp_path / "site")
    write_stills(Scene(0, ignition_s=120), tmp_path / "ridge", range(0, 720, 60))
    output = subprocess.check_output(
        [sys.executable, "-c", DETECT, "detect", "ridge"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        text=True,
    )
    assert output.startswith(str(tmp_path / "site"))
    assert "ridge: 1 alarm" in output
