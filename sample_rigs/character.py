"""What any character is made of: bones, and meshes with their skinning and their shapes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .geometry import FORWARD, MIRROR, Floats, Part, pair, smoothstep, xyz
from .meshes.eyes import Eyeball
from .meshes.mouth import Mouth
from .palette import Finish

Weights = dict[str, Floats]


class Bone(NamedTuple):
    head: Floats
    tail: Floats
    parent: str | None


def _on_head(points: Floats) -> Weights:
    return {"head": np.ones(len(points))}


def _on_eyes(points: Floats) -> Weights:
    return {"eye.L": 1.0 * (points[:, 0] > 0), "eye.R": 1.0 * (points[:, 0] < 0)}


@dataclass(frozen=True)
class Piece:
    part: Part
    weights: Callable[[Floats], Weights] = _on_head
    shapes: Mapping[str, Floats] = field(default_factory=dict)
    """(points, 3) offsets in millimeters, by the name of the shape key."""


class Design(NamedTuple):
    file: str
    collection: str
    armature: str
    bones: Mapping[str, Bone]
    pieces: Callable[[], dict[str, Piece]]
    palette: Mapping[str, Finish]
    to_meters: Callable[[Floats], Floats]


def standing_on(base: float) -> Callable[[Floats], Floats]:
    """Modeling space to the scene's: meters, with that height on the ground."""
    return lambda points: (points - xyz(0, 0, base)) / 1000


def bust_bones(heights: tuple[float, float, float, float], eye: Eyeball) -> dict[str, Bone]:
    """`heights` are those of the base, the neck's root, the head's pivot and the crown."""
    base, neck, head, crown = xyz(0, 12, heights)
    gaze = eye.radius * FORWARD
    return {
        "root": Bone(base, neck, None),
        "neck": Bone(neck, head, "root"),
        "head": Bone(head, crown, "neck"),
        "eye.L": Bone(eye.center, eye.center + gaze, "head"),
        "eye.R": Bone(eye.center * MIRROR, eye.center * MIRROR + gaze, "head"),
    }


def along_neck(heights: Floats, to_head: tuple[float, float], to_root: tuple[float, float]) -> Weights:
    """Each range is the heights over which that bone takes over from the neck."""
    head, root = smoothstep(*to_head, heights), smoothstep(*to_root, heights)
    return {"head": head, "neck": 1 - head - root, "root": root}


def eyes_and_mouth(eye: Eyeball, mouth: Mouth) -> dict[str, Piece]:
    return {
        "Eyes": Piece(pair(eye.mesh()), _on_eyes),
        "Highlights": Piece(eye.highlights()),
        "Upper Teeth": Piece(mouth.upper_teeth()),
        "Lower Teeth": Piece(mouth.lower_teeth()),
        "Tongue": Piece(mouth.tongue()),
    }
