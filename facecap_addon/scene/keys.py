"""A mapping's rows, bound to the shape keys that they drive."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..core.streams import Floats, Indices
from ..pipeline.mapping import Mapper, Row
from .character import Character, shape_keys
from .targets import ObjectRef


@dataclass(frozen=True, eq=False)
class KeyedMesh:
    object: ObjectRef
    names: list[str]
    """All of its keys, as they were when bound."""
    indices: Indices
    """The driven ones."""
    outputs: slice
    """Their columns in what KeyDriver gives."""

    def keys(self) -> Any:
        """None if the mesh or its keys have gone."""
        mesh = self.object.get()
        return shape_keys(mesh) if mesh else None


class KeyDriver:
    def __init__(self, rows: tuple[Row, ...], character: Character, channels: tuple[str, ...]) -> None:
        usable = [row for row in rows if row.enabled and row.channel in channels]
        named = [bpy.data.objects[row.object] for row in usable if row.object]
        self.meshes: list[KeyedMesh] = []
        bound: list[tuple[Row, int]] = []
        limits: list[tuple[float, float]] = []
        # Linked duplicates share their keys, and must not drive them twice.
        for keys in dict.fromkeys(filter(None, map(shape_keys, [*character.meshes, *named]))):
            users = [mesh for mesh in [*character.meshes, *named] if shape_keys(mesh) == keys]
            owners = {mesh.name for mesh in users} | ({""} if users[0] in character.objects else set())
            names, first = keys.key_blocks.keys(), len(limits)
            own_rows = [row for row in usable if row.object in owners and row.target in names[1:]]
            driven = list(dict.fromkeys(row.target for row in own_rows))
            bound += [(row, first + driven.index(row.target)) for row in own_rows]
            limits += [(keys.key_blocks[name].slider_min, keys.key_blocks[name].slider_max) for name in driven]
            if driven:
                indices = np.array([names.index(name) for name in driven])
                self.meshes.append(KeyedMesh(ObjectRef(users[0]), names, indices, slice(first, len(limits))))
        self._mapper = Mapper([row for row, _ in bound], [output for _, output in bound], channels)
        self._lowest, self._highest = np.array(limits, np.float32).reshape(-1, 2).T

    def __call__(self, values: Floats) -> Floats:
        """(frames, keys), within the sliders' limits, so that exporters that copy curves agree with Blender."""
        return np.minimum(np.maximum(self._mapper(values), self._lowest), self._highest)
