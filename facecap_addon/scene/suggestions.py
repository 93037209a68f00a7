"""What the mapping table's text fields offer as the user types."""

from typing import Any

from bpy.types import Context

from ..core.channels import WEIGHTS
from ..core.vocabularies import UNITS
from .character import character_of, key_names
from .settings import performer_of
from .targets import number_properties, property_places


def channels(_row: Any, _context: Context, _text: str) -> list[str]:
    return [*WEIGHTS, *UNITS]


def targets(row: Any, _context: Context, _text: str) -> list[str]:
    performer = performer_of(row)
    if row.kind == "POSE":
        return performer.poses.keys()
    parts = [row.object] if row.object else character_of(performer).objects
    if row.kind == "KEY":
        return list(dict.fromkeys(name for mesh in parts for name in key_names(mesh)))
    places = [place for part in parts for place in property_places(part, row.bone)]
    return list(dict.fromkeys(name for place in places for name in number_properties(place.get())))
