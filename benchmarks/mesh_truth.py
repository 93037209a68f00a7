"""Mesh sequences with known answers: a model, weighted by a take, on a head that moves."""

import numpy as np

from facecap_addon.core import rotations
from facecap_addon.core.streams import HEAD, MESH, Floats, Stream
from facecap_addon.core.take import Take, make_take
from facecap_addon.solve.face.model import FaceModel

NOISE = 1e-4
"""Meters, on each coordinate."""


def head_turns(times: Floats) -> Floats:
    """(frames, 4): up to 30 degrees of yaw, 15 of pitch and 10 of roll, from facing front."""
    return rotations.from_angles(np.radians([30, 15, 10]) * np.sin(np.outer(times - times[0], [1.1, 1.7, 0.7])))


def mesh_sequence(model: FaceModel, times: Floats, weights: Floats, turns: Floats, noise: float = NOISE) -> Take:
    frames = model.posed(weights) @ rotations.to_matrix(turns).swapaxes(1, 2)
    frames += (0.05 * np.sin(np.outer(times, [0.9, 0.5, 1.3])) + (0, 0.4, 0))[:, np.newaxis]
    frames += np.random.default_rng(0).normal(0, noise, frames.shape)
    mesh = Stream(MESH, (), times, frames.astype(np.float32))
    return make_take([mesh], meta={"triangles": model.triangles.ravel().tolist()})


def degrees_off(solved: Take, turns: Floats) -> Floats:
    """(frames,)."""
    misses = rotations.multiply(solved.streams[HEAD].values[:, :4].astype(float), rotations.inverse(turns))
    return np.degrees(2 * np.arcsin(np.linalg.norm(misses[:, 1:], axis=1).clip(max=1)))
