import numpy as np
import pytest

from facecap_addon.core.clock import DeviceClock
from facecap_addon.sources.kinect.frames import Face, FaceFrame
from facecap_addon.sources.kinect.samples import FaceSampler

FACE = Face(np.zeros(17), np.array([0.0, 0, 0, 1]), np.ones(3), high_quality=True, vertices=None)


@pytest.fixture
def sampler():
    sampler = FaceSampler(DeviceClock())
    sampler.samples(FaceFrame(50.0, FACE), arrival=7.0)
    return sampler


def test_a_repeated_frame_is_dropped(sampler):
    assert sampler.samples(FaceFrame(50.0, FACE), arrival=7.01) == []


def test_a_few_dropped_frames_are_not_a_gap(sampler):
    assert [sample.measured()[0] for sample in sampler.samples(FaceFrame(50.2, FACE), arrival=7.2)] == [True] * 3


def test_a_long_silence_is_a_gap(sampler):
    samples = sampler.samples(FaceFrame(53.0, FACE), arrival=10.0)

    assert [sample.measured()[0] for sample in samples] == [False] * 3 + [True] * 3
    assert 7.0 < samples[0].times[0] < samples[-1].times[0] == 10.0


def test_a_face_counts_for_later_body_frames_only_briefly(sampler):
    assert sampler.has_face_at(50.1)
    assert not sampler.has_face_at(51.0)
