"""From the stand-in Kinect to moving vertices, by both routes that users take."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from time import monotonic, sleep

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from facecap_addon.core.streams import BODY, FACE, HEAD, MESH
from facecap_addon.formats.takes import read_take
from tests.support import ROOT, facecap, wait_until
from tests.wine.stage import BLENDER, CLEAN_REPORT, DRIVERS, PACKAGES, TIMEOUT_SECONDS, windows_path

pytestmark = pytest.mark.wine


@pytest.fixture(autouse=True)
def whole_recording(stage, units):
    # The empty room gives the driver a status that shows the whole chain to be connected.
    stage.script("away 15", "wait go", f"face {len(units)}", "unplug")
    (stage.folder / "blender").mkdir()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def final_report(stage):
    """The capture process writes it as it ends, which can be after its parent has."""
    deadline = monotonic() + 30
    while monotonic() < deadline:
        with suppress(json.JSONDecodeError):
            if stage.report() == CLEAN_REPORT:
                return CLEAN_REPORT
        sleep(0.05)
    return stage.report()


def check_session(stage, result, recording, units):
    (path,) = (stage.folder / "takes").iterdir()
    take = read_take(path)
    face = take.streams[FACE]
    performed = face.rows(slice(face.measured().argmax(), None))  # It may begin with the last of the empty room.
    assert performed.channels == recording.dtype.names[1:]
    assert_array_equal(performed.values, units)
    assert_allclose(performed.times - performed.times[0], recording["time"], atol=1e-4)
    assert_array_equal(take.streams[HEAD].times, face.times)
    assert final_report(stage) == CLEAN_REPORT

    assert result["live_movement"] > 0.001
    assert result["left_behind"] == 0
    assert result["baked_movement"] > 0.001
    assert result["baked_seconds"] == pytest.approx(take.duration, abs=1 / 24)
    return take


def test_the_bridge_feeds_blender_on_linux(stage, recording, units):
    port, code = free_port(), "271828"
    bridge = ("-m", "facecap_addon", "bridge", "--bind", "127.0.0.1", "--port", port, "--code", code)
    blender = [sys.executable, DRIVERS / "record_and_bake.py", "bridge", str(port), code]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "BLENDER_USER_RESOURCES": str(stage.folder / "blender")}

    with stage.python(*bridge, path=(ROOT, BLENDER, PACKAGES)) as process:
        subprocess.run(blender, cwd=stage.folder, env=environment, timeout=TIMEOUT_SECONDS, check=True)
        assert process.poll() is None
        assert stage.report()["open"]

    assert f"Listening on 127.0.0.1, port {port}" in stage.output()
    check_session(stage, json.loads((stage.folder / "result.json").read_text()), recording, units)


def test_record_takes_a_face_and_a_body_from_the_kinect(stage, units):
    stage.script("bystander 2.5", "face 30")
    record = ("-m", "facecap_addon", "record", "--source", "kinect", "--body", "--seconds", 4, "-o", "both.take")

    with stage.python(*record, path=(ROOT, BLENDER, PACKAGES)) as process:
        assert process.wait(TIMEOUT_SECONDS) == 0

    take = read_take(stage.folder / "both.take")
    assert_array_equal(take.streams[FACE].values, units[:30])
    assert_array_equal(take.streams[BODY].times, take.streams[FACE].times)
    assert_array_equal(take.streams[BODY].values[:, 0, 1], 1)


def test_the_bridge_carries_a_second_person(stage):
    stage.script("bystander 2.5", "hidden 100000")
    address = ("--port", free_port(), "--code", "271828")
    bridge = ("-m", "facecap_addon", "bridge", "--body", "--bind", "127.0.0.1", *address)
    source = ("--source", "bridge", "--host", "127.0.0.1", *address)

    with stage.python(*bridge, path=(ROOT, BLENDER, PACKAGES)):
        wait_until(lambda: "Listening" in stage.output(), seconds=TIMEOUT_SECONDS)
        done = facecap("record", *source, "--body", "--subject", 2, "--seconds", 2, "-o", stage.folder / "2.take")

    assert done.returncode == 0, done.stderr
    assert_array_equal(read_take(stage.folder / "2.take").streams[BODY].values[:, 0, 1], 2.5)
    assert final_report(stage) == CLEAN_REPORT


def test_the_zip_records_and_bakes_in_blender_on_windows(stage, recording, units):
    subprocess.run([sys.executable, ROOT / "tools" / "build_extension.py", "-o", stage.folder], check=True)
    (archive,) = stage.folder.glob("*.zip")
    stage.environment["BLENDER_USER_RESOURCES"] = windows_path(stage.folder / "blender")

    result = stage.run("record_and_bake.py", "zip", windows_path(archive), path=(BLENDER,))

    assert result["platform"] == "win32"
    mesh = check_session(stage, result, recording, units).streams[MESH]
    assert mesh.values.shape == (len(units), 1347, 3)
    assert_array_equal(mesh.values[:, 0, 2], np.negative(units[:, 0]))  # The stand-in's mesh sinks with the jaw.
