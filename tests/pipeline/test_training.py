import numpy as np
import pytest

from facecap_addon.core import rotations
from facecap_addon.core.streams import FACE, Stream, head_stream
from facecap_addon.pipeline.calibration import Calibration, Range
from facecap_addon.pipeline.calibrator import FaceCalibrator
from facecap_addon.pipeline.training import HOLD_SECONDS, POSES, PREPARE_SECONDS, Training


def trained(channels, **held):
    training, time = Training(list(held)), 0.0
    for name, values in held.items():
        while not training.finished and training.pose is POSES[name]:
            time += 1 / 30
            training.add(Stream.sample(FACE, channels, time, values))
    return training


def test_training_learns_rest_ends_and_head():
    training, time = Training(["NEUTRAL", "EYES_SHUT", "JAW_LEFT"]), 0.0
    tilt = rotations.from_angles([[0, 0.3, 0]])
    for held in ([0.2, 0.1], [0.7, 0.1], [0.2, -0.4]):
        for _ in range(round((PREPARE_SECONDS + HOLD_SECONDS) * 30) + 2):
            time += 1 / 30
            training.add(Stream.sample(FACE, ("LefteyeClosed", "JawSlideRight"), time, held))
            training.add(head_stream(np.array([time]), tilt))
    assert training.finished
    result = training.result(Calibration())
    eye, jaw = result.ranges["LefteyeClosed"], result.ranges["JawSlideRight"]
    assert (eye.rest, eye.high, jaw.rest, jaw.low) == pytest.approx((0.2, 0.7, 0.1, -0.4))
    assert (result.method, result.head) == ("TRAINED", pytest.approx(tilt[0]))


def test_training_waits_while_the_face_is_lost():
    training = Training(["NEUTRAL"])
    training.add(Stream(FACE, ("jawOpen",), np.arange(300) / 30, np.full((300, 1), np.nan, np.float32)))
    assert training.prompt == "Relax and look ahead: 2"


def test_all_poses_take_under_a_minute():
    assert len(POSES) * (PREPARE_SECONDS + HOLD_SECONDS) < 60


def test_a_weak_pose_is_reported_and_keeps_its_range():
    training = trained(("jawOpen", "cheekPuff"), NEUTRAL=[0.1, 0.1], JAW_OPEN=[0.8, 0.1], PUFF=[0.1, 0.15])
    assert (training.weak_channels, training.weak_poses) == (["cheekPuff"], ["PUFF"])
    assert training.result(Calibration(ranges={"cheekPuff": Range(high=0.7)})).ranges["cheekPuff"].high == 0.7


@pytest.mark.parametrize("how", ["live", "whole"])
def test_cross_talk_is_removed_but_real_motion_stays(how):
    channels = ("mouthSmileLeft", "eyeSquintLeft", "cheekSquintLeft", "eyeBlinkLeft", "eyePitchLeft")
    rest, smile, blink = [0.1, 0.1, 0, 0, 0], [0.9, 0.4, 0.5, 0, 0], [0.1, 0.1, 0, 0.9, -0.3]
    calibration = trained(channels, NEUTRAL=rest, SMILE=smile, EYES_SHUT=blink).result(Calibration(margin=0))
    squint = [0.1, 0.55, 0, 0, 0]
    result = getattr(FaceCalibrator(channels, calibration), how)(np.array([smile, blink, squint], np.float32))
    assert result == pytest.approx(np.array([[1, 0, 1, 0, 0], [0, 0, 0, 1, 0], [0, 0.5, 0, 0, 0]]), abs=1e-5)


def test_repeating_a_pose_replaces_its_cross_talk():
    before = Calibration(ranges={"mouthSmileLeft": Range()}, cross_talk={"mouthSmileLeft": {"eyeSquintLeft": 0.5}})
    assert trained(("mouthSmileLeft", "eyeSquintLeft"), SMILE=[0.8, 0]).result(before).cross_talk == {}
