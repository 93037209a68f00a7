"""Handles on Blender data that are safe to keep between ticks: names and ids, never Blender's own objects."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object

from ..pipeline.mapping import Joint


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
class Place:
    """An object, its data, or one of its pose bones."""

    object: ObjectRef
    bone: str = ""
    is_data: bool = False

    def get(self) -> Any:
        """None if it has gone."""
        owner = self.object.get()
        if owner is None or self.is_data:
            return owner and owner.data
        return (owner.pose.bones.get(self.bone) if owner.pose else None) if self.bone else owner


def group_places(places: Iterable[Place]) -> list[list[Place]]:
    """By object."""
    groups = defaultdict(list)
    for place in dict.fromkeys(places):
        groups[place.object.get()].append(place)
    return list(groups.values())


def find_holders(groups: list[list[Place]]) -> dict[Place, Any]:
    """Place.get for many pose bones and objects, with each object looked up once."""
    holders: dict[Place, Any] = {}
    for places in groups:
        owner = places[0].object.get()
        bones: Any = owner.pose.bones if owner and owner.pose else {}
        holders |= {place: bones.get(place.bone) if place.bone else owner for place in places}
    return holders


def place_of(holder: Any) -> Place:
    """For an object or a pose bone."""
    return Place(ObjectRef(holder.id_data), "" if isinstance(holder, Object) else holder.name)


def holder_of(joint: Joint) -> Any:
    """The pose bone or object; None if there is none."""
    owner = bpy.data.objects.get(joint.object)
    return owner.pose.bones.get(joint.bone) if owner and owner.pose and joint.bone else owner


def property_places(part: Object, bone: str = "") -> list[Place]:
    """Where an object keeps custom properties."""
    reference = ObjectRef(part)
    places = [Place(reference, bone)] if bone else [Place(reference), Place(reference, is_data=True)]
    return [place for place in places if place.get() is not None]


def number_properties(holder: Any) -> list[str]:
    return [name for name, value in holder.items() if type(value) is float]


def property_path(holder: Any, name: str) -> str:
    own_path = "" if holder == holder.id_data else holder.path_from_id()
    return f'{own_path}["{bpy.utils.escape_identifier(name)}"]'


def is_driven(owner: Any, path: str) -> bool:
    drivers = owner.animation_data.drivers if owner.animation_data else ()
    return any(driver.data_path == path and not driver.mute for driver in drivers)
