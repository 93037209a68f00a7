"""Bakes a take at the scene's own rate, without stepping through its frames."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Action

from ..core.errors import FaceCapError
from ..core.files import AnyPath
from ..core.regions import REGIONS
from ..pipeline.gaps import long_gaps
from . import live
from .actions import active_action, active_container, active_curves, add_strip, check_animatable, new_action, play
from .character import animation_owners
from .mappings import require_character
from .media import place_media
from .performers import scene_fps, scene_of
from .problems import mapping_problems
from .properties import FaceCapPerformer as Performer
from .properties import FaceCapTake
from .splice import splice
from .takes import file_of, require_take
from .tracks import Placed, Track, label_of, place, rest_value, set_value, tracks_of

_BAKED_FROM = "facecap_take"
"""On an action that holds nothing but a bake."""
_CORRECTIONS = "facecap_corrections"
_NLA_TRACK = "FaceCap"


@dataclass(frozen=True)
class BakeResult:
    actions: tuple[Action, ...]
    """One for each animated object and each mesh's shape keys."""
    frame_start: int
    frame_end: int
    warnings: tuple[str, ...]


def bake(performer: Performer, take: FaceCapTake | None = None, *, calibration: AnyPath | None = None) -> BakeResult:
    """Bake a take from the list, by default the active one. `calibration` is "none", "auto" or a file."""
    entry, scene = take or require_take(performer), scene_of(performer)
    placed = place(performer, entry, calibration)
    first, last = _frames(performer, placed)
    is_retake = performer.use_punch or len(performer.regions) < len(REGIONS)

    with live.suspended():
        by_owner: dict[Any, list[Track]] = defaultdict(list)
        for track in tracks_of(performer, placed.performance):
            if track.region in performer.regions:
                check_animatable(track.owner)
                span = slice(first - placed.first_frame, last - placed.first_frame + 1)
                by_owner[track.owner].append(replace(track, values=track.values[span]))
        if not by_owner:
            raise FaceCapError(
                f"Nothing in {entry.name} moves this character. Check its mapping and the bake's regions"
            )
        if not is_retake and performer.destination != "CURRENT":
            for owner in animation_owners(require_character(performer)):
                _retire_earlier_bake(owner)
        actions = tuple(_write(performer, tracks, entry.name, first, is_retake) for tracks in by_owner.values())

        warnings = [*placed.take.warnings, *mapping_problems(performer)]
        if performer.use_media and not is_retake:
            warnings += place_media(scene, performer.uid, file_of(entry), placed.take, round(placed.zero_frame))
        _mark_gaps(performer, placed, first, last, is_retake)
        scene.frame_end = max(scene.frame_end, last)
        scene.frame_set(scene.frame_current)
    return BakeResult(actions, first, last, tuple(warnings))


def _frames(performer: Performer, placed: Placed) -> tuple[int, int]:
    first, last = placed.first_frame, placed.last_frame
    if not performer.use_punch:
        return first, last
    if max(first, performer.punch_in) > min(last, performer.punch_out):
        raise FaceCapError(f"The take covers frames {first} to {last}, outside the punch. Move one of them")
    return max(first, performer.punch_in), min(last, performer.punch_out)


def _write(performer: Performer, tracks: list[Track], take_name: str, first: int, is_retake: bool) -> Action:
    owner = tracks[0].owner
    name = f"{take_name} {label_of(owner)}"
    playing = active_action(owner)
    # A retake of a bake that lies in the NLA goes there too, rather than into the corrections above it.
    if performer.destination == "NLA" or (playing and _CORRECTIONS in playing):
        action = new_action(owner, name, (c for track in tracks for c in track.curves(first, performer.tolerance)))
        _stack(owner, action, take_name, performer.blend_frames if performer.use_punch else None)
    elif is_retake or performer.destination == "CURRENT":
        if active_container(owner) is None:
            play(owner, new_action(owner, name))
        elif performer.destination == "NEW":
            play(owner, playing.copy())
            active_action(owner).name, active_action(owner).use_fake_user = name, True
        for track in tracks:
            blend, punched = performer.blend_frames, performer.use_punch
            splice(active_container(owner), track, first, performer.tolerance, blend, always_blend=punched)
        action = active_action(owner)
    else:
        action = new_action(owner, name, (c for track in tracks for c in track.curves(first, performer.tolerance)))
        action[_BAKED_FROM] = take_name
        if {curve.data_path for curve in active_curves(owner)} - {track.path for track in tracks}:
            _push_down(owner.animation_data)  # It moves more than the face, so it must go on playing underneath.
        play(owner, action)
    return action


def _stack(owner: Any, action: Any, name: str, punch_blend: int | None) -> None:
    """Put the action on top of the NLA, under an additive action for hand corrections."""
    animation = owner.animation_data_create()
    if not (animation.action and _CORRECTIONS in animation.action):
        if animation.action:
            _push_down(animation)
        corrections = new_action(owner, f"Corrections {label_of(owner)}")
        corrections[_CORRECTIONS] = True
        play(owner, corrections)
        # Adding quaternions would not add their turns.
        animation.action_blend_type = "ADD" if owner.id_type == "KEY" else "COMBINE"
    track = animation.nla_tracks.new()
    track.name = _NLA_TRACK
    strip = add_strip(track, action, name)
    if punch_blend is not None:
        strip.extrapolation, strip.blend_in, strip.blend_out = "NOTHING", punch_blend, punch_blend


def _push_down(animation: Any) -> None:
    strip = add_strip(animation.nla_tracks.new(), animation.action, animation.action.name)
    if slot := getattr(animation, "action_slot", None):
        strip.action_slot = slot


def _retire_earlier_bake(owner: Any) -> None:
    """What the earlier take moved and this one does not must neither play on nor freeze in mid-expression."""
    animation = owner.animation_data
    if animation is None or owner.library or animation.use_tweak_mode:
        return
    for track in [track for track in animation.nla_tracks if track.name.partition(".")[0] == _NLA_TRACK]:
        playing = animation.action
        for strip in track.strips:
            play(owner, strip.action)
            _return_to_rest(owner)
        play(owner, playing)
        animation.nla_tracks.remove(track)
    if animation.action and _BAKED_FROM in animation.action:
        _return_to_rest(owner)
        play(owner, None)


def _return_to_rest(owner: Any) -> None:
    for path in {curve.data_path for curve in active_curves(owner)}:
        with suppress(ValueError, KeyError, TypeError):  # What the curve drove has gone, or is the user's own.
            set_value(owner, path, rest_value(owner, path))


def _mark_gaps(performer: Performer, placed: Placed, first: int, last: int, is_retake: bool) -> None:
    scene, name = scene_of(performer), f"No face: {performer.name}"
    for marker in list(scene.timeline_markers):
        if marker.name == name and (first <= marker.frame <= last or not is_retake):
            scene.timeline_markers.remove(marker)
    for start, end in (long_gaps(placed.take) * scene_fps(scene) + placed.zero_frame).tolist():
        if end > first and start <= last:
            scene.timeline_markers.new(name, frame=max(round(start), first))
