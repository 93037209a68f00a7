from dataclasses import replace

import numpy as np
import pytest

from facecap_addon.core import rotations
from facecap_addon.core.streams import FACE, Stream, head_stream
from facecap_addon.core.take import make_take
from facecap_addon.pipeline.calibration import Calibration
from facecap_addon.pipeline.gaps import long_gaps
from facecap_addon.pipeline.live import LiveStages
from facecap_addon.pipeline.offline import perform
from facecap_addon.pipeline.performance import Tuning
from facecap_addon.pipeline.quality import assess

TIMES = np.arange(360) / 60
PLAIN = Tuning(Calibration("NONE"))
NOISE = np.random.default_rng(0).normal(0, 0.02, len(TIMES))


def face(**columns):
    values = np.column_stack([np.broadcast_to(column, TIMES.shape) for column in columns.values()])
    return Stream(FACE, tuple(columns), TIMES, values.astype(np.float32))


def pulse(middle, seconds=0.1):
    return np.maximum(1 - np.abs(TIMES - middle) / (seconds / 2), 0)


def between(start, end):
    return (start < TIMES) & (end > TIMES)


def baked(stream, tuning=PLAIN, times=TIMES):
    return perform(make_take([stream]), tuning, times).face


def live(stream, tuning=PLAIN):
    return LiveStages(tuning).face(stream)


both_ways = pytest.mark.parametrize("finish", [baked, live])


@both_ways
def test_smoothing_calms_rest_and_keeps_a_blink_on_time(finish):
    lid = finish(face(eyeBlinkLeft=pulse(3, 0.2) + NOISE)).column("eyeBlinkLeft")
    assert np.diff(lid[:150]).std() < np.diff(NOISE[:150]).std() / 4
    assert lid.argmax() == 180
    assert lid.max() > 0.95


def test_no_smoothing_turns_all_clean_up_off():
    raw = face(jawOpen=NOISE + pulse(1, 0.01), eyeBlinkLeft=pulse(3), eyeLookDownLeft=pulse(3))
    result = baked(raw, replace(PLAIN, smoothing=0), TIMES[::3])
    assert result.select(raw.channels).values == pytest.approx(raw.values[::3])


@both_ways
def test_each_region_has_its_own_smoothing(finish):
    result = finish(face(jawOpen=NOISE, browInnerUp=NOISE), replace(PLAIN, region_smoothing={"jaw": 0}))
    assert result.column("jawOpen") == pytest.approx(NOISE, abs=1e-5)
    assert result.column("browInnerUp").std() < 0.01


@pytest.mark.parametrize(("factor", "is_calm"), [(0, False), (1, True)])
def test_the_head_is_a_region(factor, is_calm):
    head = head_stream(TIMES, rotations.from_angles(np.outer(NOISE, [0.2, 0, 0])))
    tuning = replace(PLAIN, region_smoothing={"head": factor})
    for turns in (perform(make_take([head]), tuning, TIMES).head, LiveStages(tuning).head(head)):
        assert (np.abs(np.diff(turns, axis=0)).sum() < np.abs(np.diff(head.values[:, :4], axis=0)).sum() / 2) == is_calm


def test_a_spike_goes_unless_it_is_wanted():
    raw = face(jawOpen=0.2 + 0.6 * pulse(1, 0.01))
    assert baked(raw).column("jawOpen").max() < 0.21
    assert baked(raw, replace(PLAIN, remove_spikes=False)).column("jawOpen").max() > 0.75


def test_a_blink_of_one_sample_at_30_fps_is_no_spike():
    assert baked(face(eyeBlinkLeft=pulse(1, 0.01)).rows(slice(None, None, 2))).column("eyeBlinkLeft").max() > 0.95


@both_ways
def test_gaze_holds_through_a_blink(finish):
    raw = face(eyeBlinkLeft=pulse(3), eyeBlinkRight=pulse(3), eyePitchLeft=0.2 - 0.5 * (pulse(3) > 0.5))
    assert finish(raw).column("eyePitchLeft") == pytest.approx(0.2, abs=0.01)
    assert finish(raw, replace(PLAIN, hold_gaze=False)).column("eyePitchLeft").min() < -0.2


def test_a_short_gap_is_bridged():
    raw = face(jawOpen=np.where(between(1, 1.3), np.nan, TIMES / 6))
    assert baked(raw).column("jawOpen") == pytest.approx(TIMES / 6, abs=0.02)
    assert long_gaps(raw).shape == (0, 2)


def test_a_long_gap_holds_then_eases_to_rest():
    lost = between(1, 4)
    turns = np.where(lost[:, None], np.nan, rotations.from_angles([[0.5, 0, 0]]))
    take = make_take([face(jawOpen=np.where(lost, np.nan, 0.8)), head_stream(TIMES, turns)])
    result = perform(take, PLAIN, TIMES)
    jaw = result.face.column("jawOpen")
    assert long_gaps(take.main_stream).tolist() == [[1, 4]]
    assert jaw[[115, 180, 240]] == pytest.approx([0.8, 0, 0.8], abs=1e-5)
    assert np.abs(np.diff(jaw)).max() < 0.1
    assert result.head[[115, 180]] == pytest.approx(np.array([turns[0], rotations.IDENTITY]), abs=1e-5)


def test_gaps_at_the_ends_rest():
    jaw = baked(face(jawOpen=np.where(between(2, 3), 0.8, np.nan))).column("jawOpen")
    assert jaw[[0, 150, -1]] == pytest.approx([0, 0.8, 0], abs=1e-5)


@pytest.mark.parametrize("channel", ["jawOpen", "browInnerUp"])
def test_a_lower_rate_does_not_alias(channel):
    raw = face(**{channel: 0.5 + 0.4 * np.sin(2 * np.pi * 23 * TIMES)})
    assert baked(raw, times=np.arange(24, 120) / 24).column(channel) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("offset", np.arange(5) / 60)
def test_a_lower_rate_keeps_blinks_and_lip_closures(offset):
    raw = face(eyeBlinkLeft=pulse(3), jawOpen=0.5 - 0.5 * pulse(2))
    result = baked(raw, times=np.arange(60) / 12 + offset)
    assert result.column("eyeBlinkLeft").max() > 0.95
    assert result.column("jawOpen").min() < 0.03


def test_a_part_of_a_take_matches_the_whole():
    raw, times = face(eyeBlinkLeft=pulse(1) + pulse(3) + pulse(5) + NOISE), np.arange(144) / 24
    assert baked(raw, Tuning(), times[48:96]).values == pytest.approx(baked(raw, Tuning(), times).values[48:96])


def test_the_report_names_each_fault():
    raw = face(
        jawOpen=pulse(3, 2),
        tongueOut=0,
        cheekPuff=0.01 + NOISE / 8,
        browInnerUp=0.3 + NOISE,
        mouthPucker=np.minimum(2 * pulse(3, 2), 1),
    )
    raw.values[between(4, 5)] = np.nan
    report = assess(make_take([raw]))
    assert report.jitter["browInnerUp"] == pytest.approx(0.02, rel=0.2)
    assert report.lines() == [
        "Tracking was lost once, for 1.0 s in all",
        "The longest gap, 1.0 s from 4.0 s on, may need a retake",
        "Shaky, may need more smoothing: browInnerUp",
        "Never move: tongueOut",
        "Stick at full strength: mouthPucker",
        "Only noise, so not amplified: cheekPuff, browInnerUp",
    ]
    assert assess(make_take([face(jawOpen=pulse(3, 2))])).lines() == ["No gaps, jitter or faulty channels"]
