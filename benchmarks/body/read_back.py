"""A BVH file as Blender's own importer sees it."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from facecap_addon.core.streams import Floats


def import_bvh(path: Path) -> Any:
    """The armature, in meters, with a key on every frame from 1."""
    with redirect_stdout(io.StringIO()):
        bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01)
    return bpy.context.object


def bone_places(armature: Any, frames: int) -> dict[str, Floats]:
    """(frames, 3) by bone: where it starts, in meters in the world."""
    scene: Any = bpy.context.scene
    places = []
    for frame in range(frames):
        scene.frame_set(frame + 1)
        places.append([armature.matrix_world @ bone.head for bone in armature.pose.bones])
    return dict(zip(armature.pose.bones.keys(), np.array(places).transpose(1, 0, 2), strict=True))
