"""Gives a character ARKit's 52 shapes, from the auto-rigger."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from facecap_addon.autorig.library import built_in
from facecap_addon.autorig.placement import find_points
from facecap_addon.autorig.rig import FaceRig
from facecap_addon.autorig.surface import Surface
from facecap_addon.core.channels import ARKIT

from .character import Piece
from .geometry import join


def rigged(pieces: dict[str, Piece], strengths: Mapping[str, float]) -> dict[str, Piece]:
    """`strengths` scale the library's poses; a name without Left or Right stands for both sides."""
    whole = join(*(piece.part for piece in pieces.values()))
    surface = Surface.of(whole.points, whole.triangles())
    rig = FaceRig(surface, find_points(surface).points, turns_eyeballs=False)
    shapes = {
        name: rig.offsets(built_in()[name].at(1) * strengths.get(name.removesuffix("Left").removesuffix("Right"), 1))
        for name in ARKIT
    }
    ends = np.cumsum([len(piece.part.points) for piece in pieces.values()])
    return {
        name: replace(
            piece, shapes={key: offsets[end - len(piece.part.points) : end] for key, offsets in shapes.items()}
        )
        for (name, piece), end in zip(pieces.items(), ends, strict=True)
    }
