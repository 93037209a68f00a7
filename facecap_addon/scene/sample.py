"""The sample character."""

from pathlib import Path
from typing import Any

import bpy

from .auto_map import auto_map
from .performers import active_performer, add_performer, current_scene, set_character
from .properties import FaceCapPerformer as Performer

_PACKAGE = Path(__file__).parents[1]
# The zip and the wheel carry the folder inside the package; in a checkout it lies beside it.
_FOLDER = (_PACKAGE if (_PACKAGE / "sample_rigs").exists() else _PACKAGE.parent) / "sample_rigs"
SAMPLE_FILE = _FOLDER / "sample_head.blend"


def add_sample_character(*, with_body: bool = False) -> Performer:
    """Add the sample head or figure at the 3D cursor, mapped. The active performer gets it, if that has none."""
    file, name = (_FOLDER / "sample_figure.blend", "FaceCap Figure") if with_body else (SAMPLE_FILE, "FaceCap Sample")
    libraries: Any = bpy.data.libraries
    with libraries.load(str(file)) as (_, loaded):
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
