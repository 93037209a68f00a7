"""The sample characters."""

from pathlib import Path
from typing import Any

import bpy

from ..core.errors import FaceCapError
from .auto_map import auto_map
from .performers import active_performer, add_performer, current_scene, set_character
from .properties import FaceCapPerformer as Performer

_PACKAGE = Path(__file__).parents[1]
# The zip and the wheel carry the folder inside the package; in a checkout it lies beside it.
_FOLDER = (_PACKAGE if (_PACKAGE / "sample_rigs").exists() else _PACKAGE.parent) / "sample_rigs"
_FILES = {
    ("cartoon", False): ("sample_head.blend", "FaceCap Sample"),
    ("cartoon", True): ("sample_figure.blend", "FaceCap Figure"),
    ("old_man", False): ("sample_old_man.blend", "FaceCap Old Man"),
}
"""Each with its collection, by kind and whether it has a body."""


def add_sample_character(*, with_body: bool = False, kind: str = "cartoon") -> Performer:
    """Add the "cartoon" or the "old_man" at the 3D cursor, mapped. The active performer gets it, if that has none."""
    if (kind, False) not in _FILES:
        raise FaceCapError(f"There is no sample character {kind!r}. Choose 'cartoon' or 'old_man'")
    if (kind, with_body) not in _FILES:
        raise FaceCapError("This sample character has no body. Add it without one, or choose the cartoon")
    file, name = _FILES[kind, with_body]
    libraries: Any = bpy.data.libraries
    with libraries.load(str(_FOLDER / file)) as (_, loaded):
        loaded.collections = [name]
    (collection,) = loaded.collections
    scene = current_scene()
    scene.collection.children.link(collection)
    armature = next(part for part in collection.objects if part.type == "ARMATURE")
    armature.location = scene.cursor.location
    performer = active_performer()
    if performer is None or performer.character:
        performer = add_performer()
        performer.source.kind, performer.source.body = "replay", with_body
    set_character(performer, armature)
    auto_map(performer)
    return performer
