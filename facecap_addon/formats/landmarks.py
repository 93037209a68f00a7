"""Feature points as a document. See docs/autorig.md."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..pipeline.mapping import Vector

_Line = tuple[float, float, float, float]


@dataclass(frozen=True)
class Landmarks:
    points: Mapping[str, Vector]
    """Any of the feature points, in Blender's world, on the character at rest."""
    mesh: str = ""
    matrix: tuple[_Line, _Line, _Line, _Line] | None = None
    """Where `mesh` stood, so that the points still fit once it has been moved."""
