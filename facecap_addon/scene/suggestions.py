"""What the mapping table's text fields offer as the user types."""

from typing import Any

from bpy.types import Context

from ..core.channels import WEIGHTS
from ..core.vocabularies import UNITS
from .character import character_of, key_names


def channels(_row: Any, _context: Context, _text: str) -> list[str]:
    return [*WEIGHTS, *UNITS]


def targets(row: Any, _context: Context, _text: str) -> list[str]:
    performer = row.id_data.path_resolve(row.path_from_id().rpartition(".rows")[0])
    meshes = [row.object] if row.object else character_of(performer).meshes
    return list(dict.fromkeys(name for mesh in meshes for name in key_names(mesh)))
