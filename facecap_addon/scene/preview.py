"""Shows one frame of a performance on the character, and puts the character back afterwards."""

from typing import Any

import numpy as np

from ..core.streams import Floats
from ..pipeline.performance import Layout, Performance
from .character import character_of
from .mappings import mapping_of
from .performers import PerformerKey, find_performer, key_of
from .properties import FaceCapPerformer as Performer
from .rig import KeyedMesh, Rig
from .targets import find_holders, group_places


class Preview:
    """Binds to the character when first shown, and again whenever that or the performance's channels change."""

    def __init__(self) -> None:
        self._bound: _Bound | None = None

    @property
    def is_showing(self) -> bool:
        return self._bound is not None

    def show(self, performer: Performer, performance: Performance) -> None:
        layout = performance.layout
        if self._bound and self._bound.layout == layout and self._bound.show(performance):
            return
        self.restore()
        self._bound = _Bound(performer, layout)
        self._bound.show(performance)

    def restore(self) -> None:
        if self._bound:
            self._bound.restore()
        self._bound = None

    def row_value(self, number: int) -> float | None:
        """What that row of the table gives at the moment."""
        if self._bound is None or number not in (numbers := self._bound.rig.mapper.numbers):
            return None
        return float(self._bound.row_values[-1, numbers.index(number)])


class _Bound:
    def __init__(self, performer: Performer, layout: Layout) -> None:
        self.rig = rig = Rig(mapping_of(performer), character_of(performer), layout)
        self.layout, self._performer = layout, key_of(performer)
        self.row_values: Floats = np.empty(0)
        self._places = group_places(mover.place for mover in rig.movers)
        self._keys_before = [_key_values(mesh.keys().key_blocks) for mesh in rig.meshes]
        self._properties_before = [driven.place.get()[driven.name] for driven in rig.properties]
        self._movers_before = [tuple(getattr(mover.place.get(), mover.attribute)) for mover in rig.movers]
        _latest[self._performer], performer.is_posed = self, True

    def show(self, performance: Performance) -> bool:
        """False if the character is no longer as it was bound."""
        self.row_values = self.rig.row_values(performance)
        weights = self.rig.weights(self.row_values)[-1]
        for mesh in self.rig.meshes:
            keys = mesh.keys()
            if keys is None or (blocks := keys.key_blocks).keys() != mesh.names:
                return False
            values = _key_values(blocks)
            values[mesh.indices] = weights[mesh.outputs]
            blocks.foreach_set("value", values)
            keys.update_tag()
        for driven in self.rig.properties:
            if not _set_property(driven.place.get(), driven.name, float(weights[driven.output])):
                return False
        motions = [value for group in self.rig.motions(performance, self.row_values) for value in group[-1].tolist()]
        holders = find_holders(self._places)
        for mover, value in zip(self.rig.movers, motions, strict=True):
            holder = holders[mover.place]
            if holder is None or (mover.mode not in ("location", "scale") and mover.mode != holder.rotation_mode):
                return False
            setattr(holder, mover.attribute, value)
        return True

    def restore(self) -> None:
        for mesh, values in zip(self.rig.meshes, self._keys_before, strict=True):
            _restore_keys(mesh, values)
        for driven, value in zip(self.rig.properties, self._properties_before, strict=True):
            _set_property(driven.place.get(), driven.name, value)
        for mover, vector in zip(self.rig.movers, self._movers_before, strict=True):
            if holder := mover.place.get():
                setattr(holder, mover.attribute, vector)
        if performer := find_performer(self._performer):
            performer.is_posed = False


_latest: dict[PerformerKey, _Bound] = {}


def drop_revived_poses() -> None:
    """An undo step holds whatever pose was showing when it was made."""
    for key, bound in _latest.items():
        if (performer := find_performer(key)) and performer.is_posed:
            bound.restore()


def _set_property(holder: Any, name: str, value: float) -> bool:
    if holder is None or name not in holder:
        return False
    holder[name] = value
    holder.id_data.update_tag()  # Drivers do not notice by themselves.
    return True


def _key_values(blocks: Any) -> Floats:
    values = np.empty(len(blocks), np.float32)
    blocks.foreach_get("value", values)
    return values


def _restore_keys(mesh: KeyedMesh, values: Floats) -> None:
    if (keys := mesh.keys()) is None:
        return
    blocks = keys.key_blocks
    for index in mesh.indices.tolist():
        renamed = blocks[index] if len(blocks) == len(mesh.names) else None
        if block := blocks.get(mesh.names[index], renamed):
            block.value = values[index]
