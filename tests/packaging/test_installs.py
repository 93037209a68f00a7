import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, require

pytestmark = pytest.mark.packaging
PYTHONS = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13", "5.3": "3.13"}


def run(*command, cwd, **environment):
    clean = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    done = subprocess.run(command, cwd=cwd, env=clean | environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def environment_with(folder, python, *packages):
    require(shutil.which("uv"), "needs uv")
    run("uv", "venv", "--no-project", "--python", python, folder, cwd=folder.parent)
    run("uv", "pip", "install", "--python", folder, *packages, cwd=folder.parent)
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, ROOT / "tools/build_extension.py", "-o", folder, cwd=ROOT)
    return next(folder.glob("*.zip"))


@pytest.mark.parametrize("version", PYTHONS)
def test_the_zip_records_bakes_saves_and_reopens(tmp_path, archive, version):
    numpy = "numpy<2" if version < "5" else "numpy"
    scripts = environment_with(tmp_path / "env", PYTHONS[version], f"bpy=={version}.*", numpy)
    home = tmp_path / "Zoë's 家"
    home.mkdir()
    script = Path(__file__).with_name("installed_extension.py")
    output = run(scripts / "python", script, version, archive, home, cwd=tmp_path, BLENDER_USER_RESOURCES=str(home))
    assert float(output.rpartition("moved")[2]) > 0.003


@pytest.mark.parametrize(("origin", "python"), [("wheel", "3.13"), ("git", "3.11")])
def test_the_installed_package_runs_the_demo(tmp_path, origin, python):
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run("uv", "build", "--out-dir", tmp_path, cwd=ROOT)
        package = next(tmp_path.glob("*.whl"))
    run(environment_with(tmp_path / "env", python, package) / "facecap", "demo", cwd=tmp_path)
    assert {"demo.blend", "demo.fbx", "preview.png"} <= {path.name for path in (tmp_path / "facecap-demo").iterdir()}
