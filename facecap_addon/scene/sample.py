"""The sample character."""

from pathlib import Path
from typing import Any

import bpy

from .auto_map import auto_map
from .performers import active_performer, add_performer, current_scene, set_character
from .properties import FaceCapPerformer as Performer

_COLLECTION = "FaceCap Sample"
_PACKAGE = Path(__file__).parents[1]
# The zip and the wheel carry the folder inside the package; in a checkout it lies beside it.
SAMPLE_FILE = (_PACKAGE if (_PACKAGE / "sample_rigs").exists() else _PACKAGE.parent) / "sample_rigs/sample_head.blend"


def add_sample_character() -> Performer:
    """Add the sample head at the 3D cursor, mapped. It goes to the active performer if that has no character."""
    libraries: Any = bpy.data.libraries
    with libraries.load(str(SAMPLE_FILE)) as (_, loaded):
        loaded.collections = [_COLLECTION]
    (collection,) = loaded.collections
    scene = current_scene()
    scene.collection.children.link(collection)
    armature = next(part for part in collection.objects if part.type == "ARMATURE")
    armature.location = scene.cursor.location
    performer = active_performer()
    if performer is None or performer.character:
        performer = add_performer()
        performer.source.kind = "replay"
    set_character(performer, armature)
    auto_map(performer)
    return performer
