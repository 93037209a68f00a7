"""What the figure is made of: the bust's head on the figure's bones, and the body's meshes with their skinning."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..cartoon.assembly import CARTOON, neck
from ..character import Design, Piece, Weights
from ..geometry import Floats, Part, join, pair
from ..palette import Finish
from . import meshes, weights
from .skeleton import FINGERS, bones, on_the_right, to_meters

CLOTHES = {"Trousers": Finish("35456b", 0.85), "Turn-up": Finish("7586ab", 0.85)}
BONE_FOR_BUST_BONE = {"root": "Chest", "neck": "Neck", "head": "Head"}


def _pieces() -> dict[str, Piece]:
    head = dict(CARTOON.pieces())
    head["Neck"] = replace(head.pop("Bust"), part=neck())
    fingers = [(meshes.finger(name), partial(weights.finger, name)) for name in FINGERS]
    return {name: _on_figure_bones(piece) for name, piece in head.items()} | {
        "Top": Piece(meshes.top(), weights=weights.torso),
        "Sleeves": _paired((meshes.sleeve(), weights.arm)),
        "Hands": _paired((meshes.palm(), weights.arm), *fingers),
        "Trousers": _paired((meshes.trouser_leg(), weights.leg)),
        "Shoes": _paired((meshes.shoe(), weights.leg)),
    }


def _on_figure_bones(piece: Piece) -> Piece:
    def renamed(points: Floats) -> Weights:
        return {BONE_FOR_BUST_BONE.get(bone, bone): shares for bone, shares in piece.weights(points).items()}

    return replace(piece, weights=renamed)


def _paired(*left: tuple[Part, Callable[[Floats], Weights]]) -> Piece:
    """Parts on the left and their mirror images, as one mesh in which each part keeps its own weights."""
    both = pair(join(*(part for part, _ in left)))
    count, start = len(both.points), 0
    merged: Weights = {}
    for part, weigh in left:
        rows = start + np.arange(len(part.points))
        for bone, shares in weigh(part.points).items():
            merged.setdefault(bone, np.zeros(count))[rows] = shares
            merged.setdefault(on_the_right(bone), np.zeros(count))[rows + count // 2] = shares
        start += len(rows)
    return Piece(both, weights=lambda _: merged)


FIGURE = Design(
    "sample_figure.blend", "FaceCap Figure", "Figure", bones(), _pieces, {**CARTOON.palette, **CLOTHES}, to_meters
)
