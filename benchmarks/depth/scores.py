"""Runs the tracker over clips, and compares what it says with the truth."""

from collections.abc import Iterator, Sequence
from time import process_time
from typing import Any, NamedTuple

import numpy as np

from facecap_addon.core import rotations
from facecap_addon.core.channels import sided
from facecap_addon.core.streams import Floats
from facecap_addon.solve.depth.camera import Depth
from facecap_addon.solve.depth.model import CHANNELS, DepthModel
from facecap_addon.solve.depth.tracker import DepthTracker

from .clips import RATE, Clip
from .simulator import COLUMNS, KINECT, landmarks_of, sensed

GROUPS = {
    "jawOpen": ("jawOpen",),
    "smile": sided("mouthSmile"),
    "pucker": ("mouthPucker",),
    "browDown": sided("browDown"),
    "innerUp": ("browInnerUp",),
    "outerUp": sided("browOuterUp"),
    "blink": sided("eyeBlink"),
}
HEADING = f"{'':36}{''.join(f'{name:>9}' for name in GROUPS)}    error   jitter  degrees     lost       ms"
_HAND_ARRIVES, _HAND_CIRCLE = 2, 0.03


class Setup(NamedTuple):
    model: DepthModel
    has_landmarks: bool = False
    has_hand: bool = False
    options: dict[str, Any] = {}
    """For the tracker."""


class Run(NamedTuple):
    """A row for each frame. A lost frame keeps the last face, as a character would."""

    weights: Floats
    truth: Floats
    degrees: Floats
    lost: Floats
    seconds: Floats

    def row(self, label: str) -> str:
        errors = self.weights - self.truth
        figures = [f"{self.correlation(names):9.2f}" for names in GROUPS.values()]
        figures += [f"{rms(errors):9.3f}", f"{np.abs(np.diff(errors, 2, axis=0)).mean():9.3f}"]
        figures += [f"{self.degrees.mean():9.2f}", f"{self.lost.mean():9.1%}", f"{self.seconds.mean() * 1000:9.1f}"]
        return f"{label:36}{''.join(figures)}"

    def correlation(self, names: Sequence[str]) -> float:
        own = [CHANNELS.index(name) for name in names]
        with np.errstate(invalid="ignore"):  # A channel that never moves has none.
            return float(np.corrcoef(self.weights[:, own].ravel(), self.truth[:, own].ravel())[0, 1])


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def degrees_between(first: Floats, second: Floats) -> float:
    return float(np.degrees(2 * np.arccos(np.minimum(np.abs(first @ second), 1))))


def run(setups: Sequence[Setup], clips: Sequence[Clip]) -> list[Run]:
    """All of them see the same noise."""
    rows: list[list[tuple[Any, ...]]] = [[] for _ in setups]
    for clip in clips:
        pictures = {has_hand: list(_pictures(clip, has_hand)) for has_hand in {setup.has_hand for setup in setups}}
        for own, setup in zip(rows, setups, strict=True):
            own += _follow(setup, clip, pictures[setup.has_hand])
    return [Run(*map(np.array, zip(*own, strict=True))) for own in rows]


def _pictures(clip: Clip, has_hand: bool) -> Iterator[tuple[Depth, Floats]]:
    """The hand circles over the eyes, the cheeks and the mouth."""
    random = np.random.default_rng(clip.identity)
    for index, shot in enumerate(clip.shots()):
        seconds = index / RATE
        hand = _HAND_CIRCLE * np.array([np.cos(seconds), np.sin(seconds)])
        yield sensed(shot, random, hand if has_hand and seconds > _HAND_ARRIVES else None), landmarks_of(shot, random)


def _follow(setup: Setup, clip: Clip, pictures: list[tuple[Depth, Floats]]) -> Iterator[tuple[Any, ...]]:
    tracker = DepthTracker(setup.model, KINECT, **setup.options)
    weights, rotation = np.zeros(len(CHANNELS)), np.array(rotations.IDENTITY)
    for index, (truth, turn) in enumerate(zip(clip.weights, clip.motion[0], strict=True)):
        depth, landmarks = pictures[index]
        start = process_time()
        tracked = tracker.track(depth, index / RATE, landmarks if setup.has_landmarks else None)
        seconds = process_time() - start
        if tracked:
            weights, rotation = tracked.weights, tracked.rotation
        yield weights, truth[COLUMNS], degrees_between(rotation, turn), tracked is None, seconds
