"""Writes curves in bulk, to actions with slots (Blender 4.4 and later) and without."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Action

from ..core.errors import FaceCapError
from ..core.streams import Floats

_LINEAR = 1


@dataclass(frozen=True, eq=False)
class Curve:
    path: str
    index: int
    group: str
    frames: Floats
    values: Floats


def check_animatable(owner: Any) -> None:
    if owner.library:
        raise FaceCapError(f"{owner.name} is linked from another file. Make it local, or make a library override")
    if owner.animation_data and owner.animation_data.use_tweak_mode:
        raise FaceCapError(f"A strip of {owner.name} is being tweaked. Leave tweak mode in the NLA editor")


def active_curves(owner: Any) -> Any:
    """The F-curves of the action that `owner` plays."""
    animation = owner.animation_data
    if not (animation and animation.action):
        return []
    if not hasattr(animation, "action_slot"):
        return animation.action.fcurves
    strips = [strip for layer in animation.action.layers for strip in layer.strips]
    bag = strips[0].channelbag(animation.action_slot) if strips and animation.action_slot else None
    return bag.fcurves if bag else []


def play_new_action(owner: Any, name: str, curves: Iterable[Curve]) -> Action:
    """The action that played before is kept in the file."""
    animation = owner.animation_data_create()
    if animation.action:
        animation.action.use_fake_user = True
    action: Any = bpy.data.actions.new(name)
    action.use_fake_user = True
    animation.action = action
    container = action
    if hasattr(action, "slots"):
        animation.action_slot = action.slots.new(owner.id_type, owner.name)
        strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
        container = strip.channelbag(animation.action_slot, ensure=True)
    for curve in curves:
        _add_curve(container, curve)
    return action


def _add_curve(container: Any, curve: Curve) -> None:
    fcurve = container.fcurves.new(curve.path, index=curve.index)
    fcurve.group = container.groups.get(curve.group) or container.groups.new(curve.group)
    points = np.empty((len(curve.frames), 2), np.float32)
    points[:, 0], points[:, 1] = curve.frames, curve.values
    fcurve.keyframe_points.add(len(points))
    fcurve.keyframe_points.foreach_set("co", points.ravel())
    fcurve.keyframe_points.foreach_set("interpolation", np.full(len(points), _LINEAR, np.int32))
    fcurve.update()
