"""Colors for the ICT head, which has no texture, so that a tracker sees a face."""

import numpy as np

from facecap_addon.core.channels import SIDES
from facecap_addon.core.streams import Floats

from ..ict import mean_head

_SKINS = ((0.80, 0.52, 0.40), (0.62, 0.38, 0.25), (0.42, 0.23, 0.14))
_IRISES = ((0.09, 0.04, 0.02), (0.10, 0.16, 0.20))
_HAIR, _SHADOW = (0.045, 0.03, 0.02), (0.03, 0.01, 0.01)
_BROW, _EYE, _LIPS, _MOUTH = slice(22, 27), [*range(42, 48), 42], slice(48, 60), [60, 61, 62, 63, 64]


def painted(seed: int) -> Floats:
    """(vertices, 3), linear. The skin, the irises and the brows' height and thickness depend on the seed."""
    head, random = mean_head(), np.random.default_rng(seed)
    x, depth, z = head.neutral.T * 100
    front = np.column_stack([np.abs(x), z])
    marks = head.neutral[head.landmarks][:, ::2] * 100
    skin = np.array(_SKINS[seed % len(_SKINS)])
    colors = skin * random.normal(1, 0.025, (len(x), 1))

    def blend(color: Floats | tuple[float, ...], inside: Floats, softness: float, strength: float = 1) -> None:
        """`inside` is in centimeters, and negative outside the patch."""
        share = strength * np.clip(0.5 + inside / softness, 0, 1) * (depth < -6)
        colors[:] += (np.array(color) - colors) * share[:, np.newaxis]

    brow = marks[_BROW] - (0, random.uniform(0, 0.9))
    blend(_HAIR, random.uniform(0.3, 0.45) - 0.03 * np.abs(x) - _distance(front, brow), 0.4, 0.9)
    blend(skin * 0.6, 0.5 - _distance(front, marks[_EYE]), 1.2, 0.6)
    blend(_HAIR, 0.12 - _distance(front, marks[42:46]), 0.15, 0.95)
    blend(skin * (0.75, 0.42, 0.5), _inside(front, marks[_LIPS]), 0.2)
    blend(_SHADOW, 0.03 - _distance(front, marks[_MOUTH]), 0.15, 0.5)
    blend(skin * 0.6, 0.1 - _distance(front, np.array([[1.5, 0.3], [1.95, -0.4], [1.7, -1.1]])), 0.4, 0.6)
    blend(_SHADOW, 0.17 - _distance(front, np.array([[0.65, -0.6], [1.05, -0.75]])), 0.25, 0.85)
    colors[z > 9.5 - 0.9 * np.maximum(depth + 6, 0)] = _HAIR

    behind_lips = np.clip((depth + 10.8) / 3, 0, 1)[:, np.newaxis]
    for region, color in (("mouth_socket", (0.3, 0.07, 0.07)), ("gums_tongue", (0.4, 0.1, 0.1)), ("teeth", (0.9,) * 3)):
        colors[head.regions[region]] = color * (1 - 0.92 * behind_lips[head.regions[region]])
    for side in SIDES:
        ball = head.regions[f"eyeball_{side[0]}"]
        radius = np.linalg.norm((head.neutral[ball] - head.eye_center(side))[:, ::2], axis=1, keepdims=True) * 100
        colors[ball] = np.where(radius < 0.22, 0.005, np.where(radius < 0.6, _IRISES[seed % len(_IRISES)], 0.75))
    return colors


def _distance(points: Floats, line: Floats) -> Floats:
    """From each of (points, 2) to the line through (corners, 2)."""
    steps, offsets = np.diff(line, axis=0), points[:, np.newaxis] - line[:-1]
    along = np.clip((offsets * steps).sum(axis=2) / (steps * steps).sum(axis=1), 0, 1)
    return np.linalg.norm(offsets - along[..., np.newaxis] * steps, axis=2).min(axis=1)


def _inside(points: Floats, outline: Floats) -> Floats:
    """How far each point is within a closed outline; negative outside."""
    ring = np.vstack([outline, outline[:1]])
    bearings = (ring - points[:, np.newaxis]) @ (1, 1j)
    winding = np.angle(bearings[:, 1:] * bearings[:, :-1].conj()).sum(axis=1)
    return np.where(np.abs(winding) > np.pi, 1, -1) * _distance(points, ring)
