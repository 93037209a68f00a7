"""Bakes a take at the scene's own rate, without stepping through its frames."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Action

from ..core.errors import FaceCapError
from ..core.files import AnyPath
from ..core.progress import Progress, Steps, finish
from ..core.regions import BAKED_REGIONS
from ..core.streams import BODY, FACE
from . import layers, live
from .actions import (
    active_action,
    active_container,
    active_curves,
    check_animatable,
    new_action,
    play,
    shares_its_curves,
)
from .character import animation_owners
from .mappings import require_character
from .media import place_media, remove_media
from .performers import scene_fps, scene_of
from .problems import character_problems, mapping_problems
from .properties import FaceCapPerformer as Performer
from .properties import FaceCapTake
from .splice import splice
from .takes import file_of, require_take
from .tracks import Placed, Track, label_of, nothing_moves, place, tracks_of


@dataclass(frozen=True)
class BakeResult:
    actions: tuple[Action, ...]
    """One for each animated object and each mesh's shape keys."""
    frame_start: int
    frame_end: int
    warnings: tuple[str, ...]


def bake(performer: Performer, take: FaceCapTake | None = None, *, calibration: AnyPath | None = None) -> BakeResult:
    """Bake a take from the list, by default the active one. `calibration` is "none", "auto" or a file."""
    return finish(baking(performer, take, calibration))


def baking(
    performer: Performer, take: FaceCapTake | None = None, calibration: AnyPath | None = None
) -> Steps[BakeResult]:
    entry, scene = take or require_take(performer), scene_of(performer)
    yield Progress(0, "Cleaning up")
    placed = place(performer, entry, calibration)
    first, last = _frames(performer, placed)
    is_retake = performer.use_punch or len(performer.regions) < len(BAKED_REGIONS)

    span = slice(first - placed.first_frame, last - placed.first_frame + 1)
    chosen = [track for track in tracks_of(performer, placed.performance) if track.region in performer.regions]
    if not chosen:
        raise nothing_moves(entry, placed, "Check its mapping and the bake's regions")
    by_owner: dict[Any, list[Track]] = defaultdict(list)
    for index, track in enumerate(chosen):
        yield Progress(0.3 + 0.7 * index / len(chosen), "Choosing keys")
        check_animatable(track.owner)
        by_owner[track.owner].append(replace(track, values=track.values[span]).reduced(performer.tolerance))

    with live.suspended():
        if not is_retake and performer.destination != "CURRENT":
            _retire(performer, chosen, entry.name, first, last)
        scene.frame_end = max(scene.frame_end, last)
        actions = tuple(_write(performer, tracks, entry.name, first, is_retake) for tracks in by_owner.values())

        warnings = [*placed.warnings, *mapping_problems(performer), *character_problems(performer)]
        warnings += filter(None, map(layers.hindrance, by_owner, actions))
        if performer.use_media and not is_retake:
            remove_media(scene, performer.uid, (first, last) if performer.destination == "CURRENT" else None)
            warnings += place_media(scene, performer.uid, file_of(entry), placed)
        _mark_gaps(performer, placed, first, last, is_retake)
        scene.frame_set(scene.frame_current)
    return BakeResult(actions, first, last, tuple(warnings))


def _frames(performer: Performer, placed: Placed) -> tuple[int, int]:
    first, last = placed.first_frame, placed.last_frame
    if not performer.use_punch:
        return first, last
    if max(first, performer.punch_in) > min(last, performer.punch_out):
        raise FaceCapError(f"The take covers frames {first} to {last}, outside the punch. Move one of them")
    return max(first, performer.punch_in), min(last, performer.punch_out)


def _retire(performer: Performer, tracks: list[Track], take_name: str, first: int, last: int) -> None:
    def is_another_shot(strip: Any) -> bool:
        is_apart = strip.frame_end < first or strip.frame_start > last
        return performer.destination == "NLA" and is_apart and strip.name != take_name

    for owner in animation_owners(require_character(performer)):
        layers.retire_earlier_bake(owner, keeps_body=not layers.has_body(tracks), keeps_strip=is_another_shot)
        if performer.destination == "NEW":
            layers.retire_rival_body(owner, tracks)


def _write(performer: Performer, tracks: list[Track], take_name: str, first: int, is_retake: bool) -> Action:
    owner, paths = tracks[0].owner, {track.path for track in tracks}
    name, blend, is_punch = f"{take_name} {label_of(owner)}", performer.blend_frames, performer.use_punch
    splices = is_retake or performer.destination == "CURRENT"
    as_strip = performer.destination == "NLA" or layers.needs_a_strip(owner, paths if splices else set())
    if splices and not as_strip:
        if active_container(owner) is None:
            play(owner, new_action(owner, name))
        elif performer.destination == "NEW" or shares_its_curves(owner):
            play(owner, copy := active_action(owner).copy())
            copy.name, copy.use_fake_user = name, True
        for track in tracks:
            splice(active_container(owner), track, first, performer.tolerance, blend, always_blend=is_punch)
        return active_action(owner)

    action = new_action(owner, name, (curve for track in tracks for curve in track.curves(first)))
    layers.mark_as_baked(action, tracks)
    scene_end = scene_of(performer).frame_end
    if as_strip:
        layers.stack(owner, action, take_name, blend, scene_end, is_punch=is_punch)
    else:
        if any(curve.data_path not in paths for curve in active_curves(owner)):
            layers.push_down(owner, scene_end)  # It moves more than this bake, so it must play on underneath.
        play(owner, action)
    return action


def _mark_gaps(performer: Performer, placed: Placed, first: int, last: int, is_retake: bool) -> None:
    scene, names = scene_of(performer), {part: f"No {part}: {performer.name}" for part in (FACE, BODY)}
    for marker in list(scene.timeline_markers):
        if marker.name in names.values() and (first <= marker.frame <= last or not is_retake):
            scene.timeline_markers.remove(marker)
    for part, gaps in placed.gaps.items():
        for start, end in (gaps * scene_fps(scene) + placed.zero_frame).tolist():
            if end > first and start <= last:
                scene.timeline_markers.new(names[part], frame=max(round(start), first))
