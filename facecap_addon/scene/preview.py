"""Shows one frame of a performance on the character, and puts the character back afterwards."""

from typing import Any

import numpy as np

from ..core import rotations
from ..core.streams import Floats
from ..pipeline.performance import Performance
from .character import character_of
from .joints import bind_joints
from .keys import KeyDriver, KeyedMesh
from .mappings import mapping_of
from .properties import FaceCapPerformer as Performer


class Preview:
    """Bound to the character as it was. When `show` finds that changed, restore and make another."""

    def __init__(self, performer: Performer, channels: tuple[str, ...]) -> None:
        mapping = mapping_of(performer)
        self.channels = channels
        self._keys = KeyDriver(mapping.rows, character_of(performer), channels)
        self._turners = bind_joints(mapping)
        self._keys_before = [_key_values(mesh.keys()) for mesh in self._keys.meshes]
        self._joints_before = [tuple(getattr(t.target.holder(), t.target.attribute)) for t in self._turners]

    def show(self, performance: Performance) -> bool:
        """False if the character is no longer as it was bound."""
        if performance.face:
            weights = self._keys(performance.face.values)[-1]
            for mesh in self._keys.meshes:
                keys = mesh.keys()
                if keys is None or keys.key_blocks.keys() != mesh.names:
                    return False
                values = _key_values(keys)
                values[mesh.indices] = weights[mesh.outputs]
                keys.key_blocks.foreach_set("value", values)
                keys.update_tag()
        if performance.head is not None and self._turners:
            vectors = rotations.to_vector(performance.head)
            for turner in self._turners:
                holder = turner.target.holder()
                if holder is None or holder.rotation_mode != turner.mode:
                    return False
                setattr(holder, turner.target.attribute, turner.values(vectors)[-1].tolist())
        return True

    def restore(self) -> None:
        for mesh, values in zip(self._keys.meshes, self._keys_before, strict=True):
            _restore_keys(mesh, values)
        for turner, rotation in zip(self._turners, self._joints_before, strict=True):
            if holder := turner.target.holder():
                setattr(holder, turner.target.attribute, rotation)


def _key_values(keys: Any) -> Floats:
    values = np.empty(len(keys.key_blocks), np.float32)
    keys.key_blocks.foreach_get("value", values)
    return values


def _restore_keys(mesh: KeyedMesh, values: Floats) -> None:
    if (keys := mesh.keys()) is None:
        return
    blocks = keys.key_blocks
    for index in mesh.indices.tolist():
        renamed = blocks[index] if len(blocks) == len(mesh.names) else None
        if block := blocks.get(mesh.names[index], renamed):
            block.value = values[index]
