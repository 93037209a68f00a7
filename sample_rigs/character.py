"""What the character is made of: its bones, and each mesh with its skinning and its shapes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .geometry import FORWARD, MIRROR, Floats, Part, join, pair, smoothstep, xyz
from .landmarks import BUST_BASE, EYE_CENTER, EYE_RADIUS
from .meshes import bust, eyes, face, hair, mouth
from .shapes import BROWS, JAWBONE, SKIN, TONGUE, Shape

Weights = dict[str, Floats]


class Bone(NamedTuple):
    head: Floats
    tail: Floats
    parent: str | None


BONES = {
    "root": Bone(xyz(0, 12, BUST_BASE), xyz(0, 12, -125), None),
    "neck": Bone(xyz(0, 12, -125), xyz(0, 12, -60), "root"),
    "head": Bone(xyz(0, 12, -60), xyz(0, 12, 110), "neck"),
    "eye.L": Bone(EYE_CENTER, EYE_CENTER + EYE_RADIUS * FORWARD, "head"),
    "eye.R": Bone(EYE_CENTER * MIRROR, EYE_CENTER * MIRROR + EYE_RADIUS * FORWARD, "head"),
}


def _on_head(points: Floats) -> Weights:
    return {"head": np.ones(len(points))}


def _on_eyes(points: Floats) -> Weights:
    return {"eye.L": 1.0 * (points[:, 0] > 0), "eye.R": 1.0 * (points[:, 0] < 0)}


def _along_neck(points: Floats) -> Weights:
    head, root = smoothstep(-100, -60, points[:, 2]), smoothstep(-90, -114, points[:, 2])
    return {"head": head, "neck": 1 - head - root, "root": root}


@dataclass(frozen=True)
class Piece:
    part: Part
    shapes: Mapping[str, Shape] = field(default_factory=dict)
    weights: Callable[[Floats], Weights] = _on_head


def pieces() -> dict[str, Piece]:
    return {
        "Face": Piece(face.face(), SKIN),
        "Brows": Piece(pair(eyes.brow()), BROWS),
        "Lashes": Piece(pair(eyes.lashes()), SKIN),
        "Eyes": Piece(pair(eyes.eyeball()), weights=_on_eyes),
        "Highlights": Piece(eyes.highlights()),
        "Upper Teeth": Piece(mouth.upper_teeth()),
        "Lower Teeth": Piece(mouth.lower_teeth(), JAWBONE),
        "Tongue": Piece(mouth.tongue(), TONGUE),
        "Ears": Piece(pair(join(bust.ear(), bust.earring()))),
        "Hair": Piece(hair.hair()),
        "Bust": Piece(join(bust.neck(), bust.shirt()), weights=_along_neck),
    }
