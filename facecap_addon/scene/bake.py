"""Bakes a take to new actions, at the scene's own rate and without stepping through its frames."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bpy.types import Action
from bpy.utils import unescape_identifier

from ..core.errors import FaceCapError
from ..core.files import AnyPath
from ..core.regions import REGIONS
from ..core.streams import Floats
from ..core.take import Take
from ..formats.documents import chosen_calibration, from_json
from ..pipeline.calibration import Calibration
from ..pipeline.offline import frame_times, perform
from ..pipeline.performance import Performance, Tuning
from ..pipeline.reduction import needed_keys
from . import live
from .actions import Curve, active_curves, check_animatable, play_new_action
from .mappings import mapping_of, require_character
from .media import place_media
from .performers import active_item, scene_fps, scene_of, tuning_of
from .properties import FaceCapPerformer as Performer
from .properties import FaceCapTake
from .rig import Rig
from .takes import file_of, load_take
from .targets import property_path

_BAKED_FROM = "facecap_take"


@dataclass(frozen=True)
class BakeResult:
    actions: tuple[Action, ...]
    """One for each animated object and each mesh's shape keys."""
    frame_start: int
    frame_end: int
    warnings: tuple[str, ...]


class _Track(NamedTuple):
    """One value per frame for one number of the rig."""

    owner: Any
    label: str
    path: str
    component: int
    group: str
    values: Floats


def bake(performer: Performer, take: FaceCapTake | None = None, *, calibration: AnyPath | None = None) -> BakeResult:
    """Bake a take from the list, by default the active one. `calibration` is "none", "auto" or a file."""
    entry = take or active_item(performer.takes, performer.active_take)
    if entry is None:
        raise FaceCapError("There is no take to bake. Record or import one")
    scene, raw = scene_of(performer), load_take(entry)
    times = frame_times(raw, scene_fps(scene))
    performance = perform(raw, _tuning(performer, raw, calibration), times)
    first, last = performer.start_frame, performer.start_frame + len(times) - 1

    with live.suspended():
        tracks: dict[Any, list[_Track]] = defaultdict(list)
        for track in _tracks(performer, performance):
            check_animatable(track.owner)
            tracks[track.owner].append(track)
        if not tracks:
            raise FaceCapError(f"Nothing in {entry.name} moves this character. Press Auto Map, or add mapping rows")
        actions = tuple(_write(owner, own, entry.name, first, performer.tolerance) for owner, own in tracks.items())
        warnings = list(raw.warnings)
        if performer.use_media:
            sound_starts = first + round(raw.lead_in * scene_fps(scene))
            warnings += place_media(scene, performer.uid, file_of(entry), raw, sound_starts)
        scene.frame_end = max(scene.frame_end, last)
        scene.frame_set(scene.frame_current)
    return BakeResult(actions, first, last, tuple(warnings))


def _tuning(performer: Performer, take: Take, choice: AnyPath | None) -> Tuning:
    tuning = tuning_of(performer)
    if choice is not None:
        return replace(tuning, calibration=chosen_calibration(choice))
    if performer.bake_calibration == "RECORDED" and "calibration" in take.meta:
        return replace(tuning, calibration=from_json(Calibration, take.meta["calibration"]))
    return tuning


def _tracks(performer: Performer, performance: Performance) -> Iterator[_Track]:
    channels = performance.face.channels if performance.face else ()
    rig = Rig(mapping_of(performer), require_character(performer), channels, performance.head is not None)
    row_values = rig.row_values(performance)
    weights = rig.weights(row_values)
    for mesh in rig.meshes:
        keys = mesh.keys()
        for index, output in enumerate(range(mesh.outputs.start, mesh.outputs.stop)):
            path = keys.key_blocks[int(mesh.indices[index])].path_from_id("value")
            yield _Track(keys, f"{keys.user.name} Keys", path, 0, REGIONS[rig.regions[output]], weights[:, output])
    for driven in rig.properties:
        holder, group = driven.place.get(), REGIONS[rig.regions[driven.output]]
        yield _Track(
            holder.id_data, holder.id_data.name, property_path(holder, driven.name), 0, group, weights[:, driven.output]
        )
    motions = [values for group in rig.motions(performance, row_values) for values in group.transpose(1, 2, 0)]
    for mover, components in zip(rig.movers, motions, strict=True):
        holder = mover.place.get()
        for index, values in enumerate(components):
            yield _Track(
                holder.id_data, holder.id_data.name, holder.path_from_id(mover.attribute), index, holder.name, values
            )


def _write(owner: Any, tracks: list[_Track], take_name: str, first_frame: int, tolerance: float) -> Action:
    _clear_earlier_bake(owner)
    curves = []
    for track in tracks:
        kept = needed_keys(track.values, tolerance)
        curves.append(Curve(track.path, track.component, track.group, kept + float(first_frame), track.values[kept]))
    action = play_new_action(owner, f"{take_name} {tracks[0].label}", curves)
    action[_BAKED_FROM] = take_name
    return action


def _clear_earlier_bake(owner: Any) -> None:
    """What the earlier take moved and this one does not would otherwise stay frozen in mid-expression."""
    animation = owner.animation_data
    if not (animation and animation.action and _BAKED_FROM in animation.action):
        return
    for curve in active_curves(owner):
        if curve.data_path.endswith('"]'):
            with suppress(ValueError):
                holder_path, _, name = curve.data_path.rpartition('["')
                (owner.path_resolve(holder_path) if holder_path else owner)[unescape_identifier(name[:-2])] = 0.0
            continue
        holder_path, _, attribute = curve.data_path.rpartition(".")
        try:
            holder = owner.path_resolve(holder_path) if holder_path else owner
            definition = holder.bl_rna.properties[attribute]
        except (ValueError, KeyError):
            continue
        setattr(holder, attribute, definition.default_array if definition.is_array else 0)
