"""Turns bones and objects with the head, whatever their roll, rest pose and rotation mode."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core import rotations
from ..core.streams import Floats
from ..pipeline.mapping import Joint, RigMapping
from .character import bones_of, facing
from .targets import ObjectRef, Target

_ATTRIBUTES = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


@dataclass(frozen=True, eq=False)
class Turner:
    target: Target
    mode: str
    to_local: Floats
    """(3, 3): from the head's rotation vector to this joint's part of it, in the joint's own axes."""

    def values(self, head_vectors: Floats) -> Floats:
        """(frames, 3 or 4), as the target stores a rotation."""
        vectors = head_vectors @ self.to_local
        if self.mode == "AXIS_ANGLE":
            angles = np.linalg.norm(vectors, axis=1, keepdims=True)
            return np.hstack([angles, np.where(angles > 1e-9, vectors / np.maximum(angles, 1e-9), (0, 1, 0))])
        turns = rotations.from_vector(vectors)
        if self.mode == "QUATERNION":
            return turns
        angles = rotations.to_euler(turns, self.mode)
        return rotations.continuous_euler(angles, self.mode) if len(angles) > 1 else angles


def bind_joints(mapping: RigMapping) -> list[Turner]:
    head, neck = _holder(mapping.head), _holder(mapping.neck)
    if head is None:
        return []
    share = mapping.neck_share if neck is not None and neck != head else 0
    frame = facing(head.id_data)
    return [_turner(holder, frame, amount) for holder, amount in ((neck, share), (head, 1 - share)) if amount]


def _holder(joint: Joint) -> Any:
    owner = bpy.data.objects.get(joint.object)
    if owner is None or not (joint.bone and owner.pose):
        return owner
    return owner.pose.bones.get(joint.bone)


def _turner(holder: Any, frame: Floats, amount: float) -> Turner:
    attribute = _ATTRIBUTES.get(holder.rotation_mode, "rotation_euler")
    if isinstance(holder, Object):
        # The delta leaves the object's own rotation as the user set it, through any number of bakes.
        target, axes = Target(ObjectRef(holder), "", f"delta_{attribute}"), _parent_axes(holder)
    else:
        target, axes = (
            Target(ObjectRef(holder.id_data), holder.name, attribute),
            _bone_axes(holder.id_data, holder.name),
        )
    left, _, right = np.linalg.svd(axes)
    upright = left @ right
    # A mirrored object turns the other way about the same axis.
    return Turner(target, holder.rotation_mode, frame.T @ upright * np.linalg.det(upright) * amount)


def _bone_axes(armature: Object, bone: str) -> Floats:
    return (np.array(armature.matrix_world) @ np.array(bones_of(armature)[bone].matrix_local))[:3, :3]


def _parent_axes(part: Object) -> Floats:
    if part.parent is None:
        return np.eye(3)
    on_bone = part.parent_type == "BONE" and part.parent_bone in bones_of(part.parent)
    parent = _bone_axes(part.parent, part.parent_bone) if on_bone else np.array(part.parent.matrix_world)[:3, :3]
    return parent @ np.array(part.matrix_parent_inverse)[:3, :3]
