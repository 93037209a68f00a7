"""KinectSource on Windows Python, with the real pykinect2 and comtypes, in front of the stand-in."""

import math
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from facecap_addon.core import rotations
from facecap_addon.core.streams import BODY, FACE, HEAD, HEAD_CHANNELS, MESH, PREVIEW, QUALITY, STANCE, Stream
from tests.support import ROOT
from tests.wine.stage import BLENDER, CLEAN_REPORT, PACKAGES

pytestmark = pytest.mark.wine

FRAME_SECONDS = 0.0333333


def poll_source(stage, *arguments, path=(ROOT, BLENDER, PACKAGES)):
    return stage.run("poll_source.py", *arguments, path=path, options=["-O"])


def perform(stage, *script, vertices=False, body=False, depth=False):
    """The streams by name and subject, and the driver's result, from a run that used the SDK without fault."""
    stage.script(*script)
    flags = {"--vertices": vertices, "--body": body, "--depth": depth}
    result = poll_source(stage, *filter(flags.get, flags))
    assert result["report_before_closing"]["open"]
    assert result["report_before_closing"]["live"]["Sensor"] == 1
    assert result["report"] == stage.report() == CLEAN_REPORT
    streams = {}
    for name in result["streams"]:
        with np.load(stage.folder / f"{name}.npz") as saved:
            streams[name] = Stream(name, tuple(saved["channels"]), saved["times"], saved["values"])
    return streams, result


def gap(frames):
    return np.full((frames, 17), np.nan, np.float32)


def test_every_frame_arrives_unchanged_at_the_sensors_pace(stage, recording, units):
    streams, result = perform(stage, f"face {len(units)}")

    assert set(streams) == {FACE, HEAD, QUALITY, PREVIEW}
    face = streams[FACE]
    assert face.channels == recording.dtype.names[1:]
    assert_array_equal(face.values, units)
    assert result["started"] <= face.times[0] <= result["ended"]
    assert_allclose(face.times - face.times[0], np.arange(len(units)) * FRAME_SECONDS, atol=1e-6)
    assert_array_equal(streams[HEAD].times, face.times)
    assert_array_equal(streams[QUALITY].times, face.times)


def test_head_quality_and_vertices_arrive_in_our_axes(stage, units):
    sine, cosine = math.sin(0.2), math.cos(0.2)
    streams, _ = perform(
        stage,
        *(f"pose {sine} 0 0 {cosine} 0.1 0.3 1.2", "face 1"),  # Chin up.
        *(f"pose 0 {sine} 0 {cosine} 0.1 0.3 1.2", "quality 1", "face 1"),  # Turned to their left.
        *(f"pose 0 0 {sine} {cosine} 0.1 0.3 1.2", "quality 0", "face 1"),  # Crown to their left.
        "hidden 1",
        vertices=True,
    )

    head, mesh = streams[HEAD], streams[MESH]
    assert head.channels == HEAD_CHANNELS
    rotations = [[cosine, -sine, 0, 0], [cosine, 0, 0, sine], [cosine, 0, sine, 0]]
    assert_allclose(head.values[:3, :4], rotations, atol=1e-6)
    assert_allclose(head.values[:3, 4:], [[-0.1, 1.2, 0.3]] * 3, atol=1e-6)
    assert np.isnan(head.values[3]).all()
    assert_array_equal(streams[QUALITY].values[:, 0], [1, 0, 1, np.nan])

    assert mesh.channels == ()
    assert mesh.values.shape == (3, 1347, 3)
    assert_array_equal(mesh.times, head.times[:3])
    for vertices, jaw_open in zip(mesh.values, units[:3, 0], strict=True):
        assert_allclose(vertices, [[-0.1 - index * 1e-4, 1.1, 0.3 - jaw_open] for index in range(1347)], atol=1e-6)


def test_the_performer_is_followed_through_loss_and_past_a_bystander(stage, units):
    streams, _ = perform(
        stage,
        *("bystander 2.5", "face 5"),  # The nearer of two is chosen,
        *("bystander 0.6", "face 5", "hidden 3", "face 5"),  # and kept when someone steps in front.
        *("bystander 0", "away 4", "face 5"),
        *("away 2", "bystander 2.5", "face 5"),
    )

    expected = [units[:10], gap(3), units[10:15], gap(4), units[15:20], gap(2), units[20:25]]
    assert_array_equal(streams[FACE].values, np.concatenate(expected))
    assert_allclose(np.diff(streams[FACE].times), FRAME_SECONDS, atol=1e-6)
    assert_array_equal(streams[HEAD].measured(), streams[FACE].measured())


def test_the_face_does_not_jump_to_a_bystander_while_the_performer_is_lost(stage, units):
    streams, result = perform(stage, "bystander 2.5", "face 15", "away 30", "bystander 2.5", "away 5", "face 15")

    assert_array_equal(streams[FACE].values, np.concatenate([units[:15], gap(35), units[15:30]]))
    assert "The performer is out of view" in [status["message"] for status in result["statuses"]]


def test_a_body_arrives_in_our_axes_on_the_clock_of_the_face(stage, units):
    pose = "pose 0 0 0 1 0.1 0.3 2"
    streams, result = perform(stage, pose, "face 15", "floor 0 0.8 0.6 1.1", "hands 2 3", "hidden 15", body=True)

    body, stance = streams[BODY], streams[STANCE]
    assert_array_equal(streams[FACE].values, np.concatenate([units[:15], gap(15)]))
    assert_array_equal(body.times, streams[FACE].times)
    assert_array_equal(stance.times, body.times)
    joints = body.values[-1]
    assert_allclose(joints[:24, :3], [[-0.1 - n / 100, 2, 0.3 if n == 3 else -0.1] for n in range(24)], atol=1e-6)
    # The spine's local X is the performer's left, Y is up and Z is toward the sensor.
    assert_allclose(rotations.to_matrix(joints[0, 3:7]).T, [[1, 0, 0], [0, 0, 1], [0, -1, 0]], atol=1e-6)
    assert np.isnan(joints[3, 3:7]).all() and np.isnan(joints[24]).all()
    assert joints[13:15, 7].tolist() == [2, 1]
    assert_allclose(stance.values[[0, -1]], [[np.nan] * 6, [0, 0.6, 0.8, 1.1, 0, 1]], atol=1e-6)
    assert [status["message"] for status in result["statuses"][1:]] == ["Tracking", "Tracking the body, but no face"]


def test_two_people_keep_their_subjects_through_loss_and_a_replug(stage):
    replug = ("unplug", "wait no_sensor.1", "plug")
    streams, _ = perform(stage, "bystander 2.5", "face 3", "away 2", "face 9", *replug, "face 2", body=True)

    assert_array_equal(streams[BODY].values[:, 0, 1], [1, 1, 1, np.nan, np.nan, *[1] * 9, np.nan, 1, 1])
    assert_array_equal(streams[BODY + "2"].values[:, 0, 1], [2.5] * 14 + [np.nan, 2.5, 2.5])
    assert (np.diff(streams[BODY].times) > 0).all()
    assert_allclose(streams[BODY].times, streams[FACE].times, atol=1e-6, rtol=0)


def test_a_frame_that_cannot_be_read_costs_only_itself(stage, units):
    streams, _ = perform(stage, "face 3", "failing 2", "face 3")

    assert_array_equal(streams[FACE].values, units[:6])
    assert_allclose(np.diff(streams[FACE].times) / FRAME_SECONDS, [1, 1, 3, 1, 1], atol=1e-4)


def test_capture_resumes_after_a_replug_with_the_gap_marked(stage, units):
    streams, _ = perform(stage, "face 20", "unplug", "wait no_sensor.1", "plug", "face 20")

    face = streams[FACE]
    assert_array_equal(face.values, np.concatenate([units[:20], gap(1), units[20:40]]))
    assert (np.diff(face.times) > 0).all()
    assert face.times[21] - face.times[19] >= 1.9


def test_each_passing_status_shows_in_turn_without_flicker(stage):
    _, result = perform(
        stage,
        *("unplug", "wait no_sensor.1", "plug"),
        *("away 30", "hidden 30", "face 30"),
        *("hidden 1", "face 30", "away 2", "face 30"),
        *("away 30", "hidden 2", "face 30"),
        "wait no_sensor.2",
    )

    statuses = result["statuses"]
    assert [status["code"] for status in statuses] == [
        *("starting", "no_sensor", "starting", "no_body", "no_face", "tracking"),
        *("no_body", "tracking", "no_sensor"),
    ]
    unplugged, no_body, silent = statuses[1], statuses[3], statuses[-1]
    assert unplugged["after"] > 3
    assert "Plug in" in unplugged["remedy"]
    assert no_body["remedy"].startswith("Step back")
    assert "no frames" in silent["message"]
    assert not any(status["fatal"] for status in statuses)


FAULTS = {
    "no runtime": (lambda stage: stage.uninstall("kinect20"), "no_runtime", "Install Microsoft's Kinect"),
    "no face DLL": (lambda stage: stage.face_library.unlink(), "no_face_dll", "not only the runtime"),
    "no Visual C++": (lambda stage: stage.uninstall("msvcr110"), "no_face_dll", "Visual C++ 2012"),
    "damaged face DLL": (lambda stage: stage.face_library.write_text("damaged"), "no_face_dll", "Reinstall"),
    "no database": (lambda stage: shutil.rmtree(stage.database), "no_database", "Reinstall"),
    "empty file": (lambda stage: (stage.database / "FaceAlignmentColor27.bin").write_text(""), "no_database", "SDK"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_installation_is_named_with_its_remedy(stage, fault):
    damage, code, remedy = FAULTS[fault]
    damage(stage)

    error = poll_source(stage)["error"]

    assert (error["code"], error["fatal"]) == (code, True)
    assert remedy in error["remedy"]


@pytest.mark.parametrize("missing", ["Kinect20.Face.dll", "FaceAlignmentColor27.bin", "Tracker.bin"])
def test_bodies_are_captured_without_the_face_tracker(stage, missing):
    next(stage.face_library.parent.rglob(missing)).unlink()

    streams, result = perform(stage, "face 15", body=True)

    assert set(streams) == {BODY, STANCE, PREVIEW}
    assert streams[BODY].measured().tolist() == [True] * 15
    status = result["statuses"][-1]
    assert (status["code"], status["remedy"], status["fatal"]) == ("tracking", "", False)
    assert "Only bodies" in status["notes"][0] and "SDK 2.0" in status["notes"][0]


def test_a_failure_after_opening_the_sensor_releases_everything(stage):
    (stage.database / "Tracker.bin").unlink()

    result = poll_source(stage)

    assert result["error"]["code"] == "no_database"
    assert "0x83010001" in result["error"]["message"]
    assert result["report"] == CLEAN_REPORT


def test_missing_wheels_are_not_blamed_on_the_sdk(stage):
    error = poll_source(stage, path=(ROOT, BLENDER))["error"]

    assert "comtypes" in error["message"]
    assert error["remedy"] == "Reinstall FaceCap"
