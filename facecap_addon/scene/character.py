"""Finds what belongs to a character, and which way it faces."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Key, Object

from ..core.names import words
from ..core.streams import Floats

_SNAP = np.cos(np.radians(10))
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Character:
    """Holds Blender's objects, so it must not outlive the call that made it."""

    objects: list[Object]

    @property
    def armature(self) -> Object | None:
        return next((part for part in self.objects if part.type == "ARMATURE"), None)

    @property
    def meshes(self) -> list[Object]:
        """Those with shape keys."""
        return [part for part in self.objects if shape_keys(part)]


def character_of(performer: Any) -> Character:
    chosen = [performer.character, *(part.object for part in performer.parts)]
    return find_character(part for part in chosen if part)


def find_character(chosen: Iterable[Object]) -> Character:
    """The chosen objects, and everything that hangs from or is deformed by the same armature or parent."""
    found: dict[Object, None] = {}
    for part in chosen:
        if part in found:
            continue
        root = _root_of(part)
        found |= dict.fromkeys([root, *root.children_recursive, part])
        if root.type == "ARMATURE":
            for skinned in [other for other in bpy.data.objects if other.find_armature() == root]:
                found |= dict.fromkeys([skinned, *skinned.children_recursive])
    return Character([part for part in found if part.users_scene])


def _root_of(part: Object) -> Object:
    ancestor: Object | None = part
    while ancestor:
        if armature := ancestor if ancestor.type == "ARMATURE" else ancestor.find_armature():
            return armature
        ancestor = ancestor.parent
    return part.parent if part.type == "MESH" and part.parent else part


def shape_keys(part: Object) -> Key | None:
    return getattr(part.data, "shape_keys", None)


def key_names(mesh: Object) -> list[str]:
    """Without the basis."""
    keys = shape_keys(mesh)
    return keys.key_blocks.keys()[1:] if keys else []


def bones_of(armature: Any) -> Any:
    return armature.data.bones


def facing(owner: Object) -> Floats:
    """(3, 3) whose columns are the character's left, back and up, in world space.

    Paired bones show where left is, as in a VRM that faces +Y. Without any, the object's own X is taken.
    """
    world = np.array(owner.matrix_world)[:3, :3]
    own_axes = world.T / np.maximum(np.linalg.norm(world, axis=0), 1e-12)[:, np.newaxis]
    level_axes = [axis for axis in own_axes if abs(axis[2]) < 1e-3]
    left = world @ _right_to_left(owner) * [1, 1, 0]
    if (length := np.linalg.norm(left)) > 1e-9:
        left /= length
        # No rig is perfectly symmetric, and a degree of skew would mix a nod with a tilt.
        axes = np.array([*level_axes, *np.eye(3)[:2]])
        nearest = axes[np.abs(axes @ left).argmax()]
        if abs(nearest @ left) > _SNAP:
            left = nearest * np.sign(nearest @ left)
    else:
        left = own_axes[0] if abs(own_axes[0, 2]) < 1e-3 else np.eye(3)[0]
    return np.column_stack([left, np.cross(_UP, left), _UP])


def _right_to_left(owner: Object) -> Floats:
    sides: dict[str, dict[tuple[str, ...], Floats]] = {"l": {}, "r": {}}
    for bone in bones_of(owner) if owner.type == "ARMATURE" else ():
        parts = words(bone.name)
        if marks := [part for part in parts if part in ("l", "left", "r", "right")]:
            sides[marks[0][0]][tuple(part for part in parts if part != marks[0])] = np.array(bone.head_local)
    return sum((sides["l"][name] - sides["r"][name] for name in sides["l"].keys() & sides["r"].keys()), np.zeros(3))
