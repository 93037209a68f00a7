import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.support import require, shared_file
from tests.wine.stage import WINE_DIR, Stage

COMPILER = "x86_64-w64-mingw32-g++"
RECORDING = "kinect-face/v2_units.csv"


@pytest.fixture(scope="session")
def face_library(tmp_path_factory):
    """Builds both stand-in DLLs, installs Kinect20.dll as the runtime does, and gives the path of the other."""
    require(shutil.which("wine") and shutil.which(COMPILER), "Wine or mingw is not installed")
    require((WINE_DIR / "packages.done").exists(), "run .ci/wine-setup first")
    folder = tmp_path_factory.mktemp("standin")
    runtime, face = folder / "Kinect20.dll", folder / "Kinect20.Face.dll"
    build = [COMPILER, "-std=c++17", "-Wall", "-Werror", "-shared", "-static", "-s", "-o"]
    sources = Path(__file__).parent / "standin"
    subprocess.run([*build, runtime, "stage.cpp", "sensor.cpp"], cwd=sources, check=True)
    subprocess.run([*build, face, "face.cpp", runtime, "-lmsvcrt", "-lmsvcr110"], cwd=sources, check=True)
    installed = WINE_DIR / "prefix" / "drive_c" / "windows" / "system32" / runtime.name
    installed.unlink(missing_ok=True)  # Another run may have the old file loaded.
    shutil.copy(runtime, installed)
    return face


@pytest.fixture
def stage(tmp_path, face_library):
    return Stage(tmp_path, face_library, shared_file(RECORDING))


@pytest.fixture(scope="session")
def recording():
    """What the stand-in plays, with the columns `time` and the 17 units."""
    return np.genfromtxt(shared_file(RECORDING), delimiter=",", names=True)


@pytest.fixture(scope="session")
def units(recording):
    """(frames, 17), float32."""
    return np.column_stack([recording[name] for name in recording.dtype.names[1:]]).astype(np.float32)
