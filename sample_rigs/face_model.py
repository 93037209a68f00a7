"""Writes the depth tracker's built-in face model: the old man's skin, with the library's plain shapes."""

import numpy as np

from facecap_addon.autorig.placement import find_points
from facecap_addon.autorig.surface import Surface
from facecap_addon.core.streams import Indices
from facecap_addon.formats.face_models import BUILT_IN_FILE, BUILT_IN_UNIT
from facecap_addon.solve.depth.model import CHANNELS, MARKS

from .character import Piece, eyes_and_mouth
from .geometry import Floats, join, smoothstep
from .old_man import face
from .rigging import rigged

VERSION = 3
"""Raise it when the model changes, so that faces learned on the old one are dropped."""
_IRONINGS = 14
_LIFTS = {"brow": 5.0, "lipUpperTop": 0.0, "lipUpper": 1.0, "lipLowerBottom": 0.0, "lipLower": -1.0}
"""Millimeters. Landmarks follow a brow's upper edge, and each lip must get a vertex of its own."""


def arrays() -> dict[str, Floats]:
    pieces = {"Face": Piece(face.face()), **eyes_and_mouth(face.EYE, face.MOUTH)}
    whole = join(*(piece.part for piece in pieces.values()))
    features = find_points(Surface.of(whole.points, whole.triangles())).points
    skin = rigged(pieces, {})["Face"]
    points, triangles = skin.part.points, skin.part.triangles()
    in_face = (points[:, 1] < 0) & (points[:, 2] > -130) & (points[:, 2] < 75)
    kept, triangles = np.unique(triangles[in_face[triangles].all(axis=1)], return_inverse=True)
    triangles, marks = triangles.reshape(-1, 3), []
    for name in MARKS:
        lift = next((lift for stem, lift in _LIFTS.items() if name.startswith(stem)), 0)
        marks.append(np.linalg.norm(points[kept] - features[name] - (0, 0, lift), axis=1).argmin())
    shapes = np.array([skin.shapes[name][kept] for name in CHANNELS])
    return {
        "version": np.array(VERSION),
        "neutral": _whole(_younger(points[kept], triangles)),
        "shapes": _whole(shapes),
        "triangles": triangles.astype(np.uint16),
        "marks": np.array(marks, np.uint16),
    }


def _younger(points: Floats, triangles: Indices) -> Floats:
    """Irons out his furrows, bags and heavy brows, which most faces lack. The nose and the mouth stay."""
    x, y, z = points.T.copy()
    shares = 0.5 * smoothstep(-55, -35, z) * smoothstep(22, 34, np.hypot(x, z + 30))
    own, others = (
        np.tile(triangles.ravel(), 2),
        np.concatenate([np.roll(triangles, turn, 1).ravel() for turn in (1, 2)]),
    )
    for _ in range(_IRONINGS):
        y += shares * (np.bincount(own, y[others]) / np.bincount(own) - y)
    return np.column_stack([x, y, z])


def _whole(millimeters: Floats) -> Floats:
    return np.rint(millimeters / 1000 / BUILT_IN_UNIT).astype(np.int16)


if __name__ == "__main__":
    np.savez_compressed(BUILT_IN_FILE, **arrays())
