import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facecap_addon.core import rotations
from facecap_addon.core.streams import FACE, HEAD, Stream, head_stream
from facecap_addon.formats.takes import read_take
from facecap_addon.pipeline.calibration import Calibration, Range
from facecap_addon.pipeline.calibrator import FaceCalibrator
from facecap_addon.pipeline.live import LiveStages
from facecap_addon.pipeline.performance import Tuning
from facecap_addon.pipeline.training import HOLD_SECONDS, PREPARE_SECONDS, Training
from facecap_addon.sources.synthetic import synthetic_take
from tests.support import shared_file


def calibrated(channel, values, calibration):
    return FaceCalibrator((channel,), calibration).live(np.array(values, np.float32)[:, None])[:, 0].tolist()


def test_margins_are_a_share_of_the_span():
    calibration = Calibration("TRAINED", {"LefteyeClosed": Range(rest=0.2, high=0.7)}, margin=0.1)
    values = calibrated("LefteyeClosed", [0, 0.25, 0.45, 0.65, 1], calibration)
    assert values == pytest.approx([0, 0, 0.5, 1, 1], abs=1e-5)


def test_each_side_of_a_signed_unit_has_its_own_span():
    calibration = Calibration("TRAINED", {"JawSlideRight": Range(rest=0.2, high=0.6, low=-0.6)}, margin=0)
    values = calibrated("JawSlideRight", [-1, -0.2, 0.2, 0.4, 0.6], calibration)
    assert values == pytest.approx([-1, -0.5, 0, 0.5, 1], abs=1e-5)


def test_running_extremes_widen_as_they_go():
    values = calibrated("LipPucker", [0.2, 0.6, 0.4, 1.0, 0.6], Calibration("RUNNING", margin=0))
    assert values == pytest.approx([0, 1, 0.5, 1, 0.5], abs=1e-5)


@pytest.mark.parametrize("method", ["RUNNING", "AUTO"])
def test_noise_alone_is_not_blown_up(method):
    noise = np.random.default_rng(0).normal(0.3, 0.005, 300)
    assert max(calibrated("LipPucker", noise, Calibration(method))) < 0.05


@pytest.mark.parametrize("method", ["RUNNING", "AUTO"])
def test_the_real_jaw_opens_although_it_spans_only_a_fifth(method):
    face = read_take(shared_file("kinect-face/v2_units.csv")).streams[FACE]
    jaw = FaceCalibrator(face.channels, Calibration(method)).whole(face.values)[:, 0]
    assert jaw.max() > 0.95
    assert np.median(jaw) < 0.02


@settings(max_examples=20)
@given(st.sampled_from(["AUTO", "RUNNING", "TRAINED", "NONE"]), st.sets(st.integers(1, 89), max_size=12))
def test_chunking_does_not_matter(method, cuts):
    take = synthetic_take()

    def run(cuts):
        stages, bounds = LiveStages(Tuning(Calibration(method))), [0, *sorted(cuts), 90]
        pieces = list(map(slice, bounds, bounds[1:]))
        faces = [stages.face(take.streams[FACE].rows(piece)).values for piece in pieces]
        return np.hstack([np.vstack(faces), np.vstack([stages.head(take.streams[HEAD].rows(p)) for p in pieces])])

    assert run(cuts) == pytest.approx(run([]), abs=1e-5)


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
