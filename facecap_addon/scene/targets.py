"""Handles on Blender data that are safe to keep between ticks: names and ids, never Blender's own objects."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object


class ObjectRef:
    """Survives renaming and undo."""

    def __init__(self, part: Object) -> None:
        self._name, self._uid = part.name, part.session_uid

    def get(self) -> Object | None:
        part = bpy.data.objects.get(self._name)
        if part is None or part.session_uid != self._uid:
            part = next((other for other in bpy.data.objects if other.session_uid == self._uid), None)
            self._name = part.name if part else ""
        return part


@dataclass(frozen=True, eq=False)
class Target:
    """A vector property of a pose bone, or of the object when `bone` is empty."""

    object: ObjectRef
    bone: str
    attribute: str

    def holder(self) -> Any:
        """The pose bone or object; None if it has gone."""
        owner = self.object.get()
        if owner is None or not self.bone:
            return owner
        return owner.pose.bones.get(self.bone) if owner.pose else None
