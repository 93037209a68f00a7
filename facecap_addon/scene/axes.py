"""Which way a character, its bones and its objects point at rest, in world space."""

from typing import Any

import bpy  # noqa: F401
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion

from ..core.names import words
from ..core.streams import Floats

_SNAP = np.cos(np.radians(5))
_UP = np.array([0.0, 0.0, 1.0])


def own_rotation(holder: Any) -> Quaternion:
    if holder.rotation_mode == "QUATERNION":
        return holder.rotation_quaternion.normalized()
    if holder.rotation_mode == "AXIS_ANGLE":
        return Quaternion(holder.rotation_axis_angle[1:], holder.rotation_axis_angle[0])
    return holder.rotation_euler.to_quaternion()


def rest_matrix(holder: Any) -> Floats:
    """(4, 4) of an object or pose bone, without poses and the delta transforms that FaceCap animates."""
    if not isinstance(holder, Object):
        return rest_matrix(holder.id_data) @ np.array(holder.bone.matrix_local)
    return parent_matrix(holder) @ np.array(Matrix.LocRotScale(holder.location, own_rotation(holder), holder.scale))


def parent_matrix(part: Object) -> Floats:
    if part.parent is None:
        return np.eye(4)
    parent = rest_matrix(part.parent)
    if part.parent_type == "BONE" and part.parent.pose and (bone := part.parent.pose.bones.get(part.parent_bone)):
        parent = rest_matrix(bone) @ np.array(Matrix.Translation((0, bone.bone.length, 0)))
    return parent @ np.array(part.matrix_parent_inverse)


def _pose_axes(holder: Any) -> Floats:
    return (parent_matrix(holder) if isinstance(holder, Object) else rest_matrix(holder))[:3, :3]


def moving_axes(holder: Any) -> Floats:
    """(3, 3): the axes in which a bone's location or an object's delta is given."""
    if isinstance(holder, Object) or holder.bone.use_local_location:
        return _pose_axes(holder)
    return rest_matrix(holder.parent or holder.id_data)[:3, :3]


def turning_axes(holder: Any) -> Floats:
    """(3, 3): a rotation vector in world space, times this, is the same rotation in the holder's axes."""
    left, _, right = np.linalg.svd(_pose_axes(holder))
    # A mirrored object turns the other way about the same axis.
    return left @ right * np.linalg.det(left @ right)


def facing(owner: Object, left_eye: Any = None, right_eye: Any = None) -> Floats:
    """(3, 3) whose columns are the character's left, back and up.

    The eyes or paired bones show where left is, as in a VRM that faces +Y. Without any, the object's own X is taken.
    """
    world = rest_matrix(owner)[:3, :3]
    own_axes = world.T / np.maximum(np.linalg.norm(world, axis=0), 1e-12)[:, np.newaxis]
    left = world @ _right_to_left(owner)
    if left_eye and right_eye and not left.any():
        left = (rest_matrix(left_eye) - rest_matrix(right_eye))[:3, 3]
    left *= [1, 1, 0]
    if (length := np.linalg.norm(left)) > 1e-9:
        left /= length
        # No rig is perfectly symmetric, and a degree of skew would mix a nod with a tilt.
        for axis in own_axes:
            if abs(axis[2]) < 1e-3 and abs(axis @ left) > _SNAP:
                left = axis * np.sign(axis @ left)
    elif abs(own_axes[0, 2]) < 1e-3:
        left = own_axes[0]
    else:
        return np.eye(3)
    left = -left if is_mirrored(owner) else left
    return np.column_stack([left, np.cross(_UP, left), _UP])


def is_mirrored(owner: Object) -> bool:
    """By a negative scale. What it calls left is then on its right."""
    return bool(np.linalg.det(rest_matrix(owner)) < 0)


def _right_to_left(owner: Object) -> Floats:
    sides: dict[str, dict[tuple[str, ...], Floats]] = {"l": {}, "r": {}}
    for bone in getattr(owner.data, "bones", ()):
        parts = words(bone.name)
        if marks := [part for part in parts if part in ("l", "left", "r", "right")]:
            sides[marks[0][0]][tuple(part for part in parts if part != marks[0])] = np.array(bone.head_local)
    return sum((sides["l"][name] - sides["r"][name] for name in sides["l"].keys() & sides["r"].keys()), np.zeros(3))
