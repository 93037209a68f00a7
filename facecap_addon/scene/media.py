"""Puts the sound or video that lies beside a take into the sequencer."""

from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import FaceCapError
from ..formats.bundles import VIDEOS, find_bundle
from .performers import scene_fps
from .takes import takes_folder
from .tracks import Placed

_OWNER = "facecap_performer"


def remove_media(scene: Any, owner: str, frames: tuple[int, int] | None) -> None:
    """What earlier bakes of `owner` placed: all of it, or what overlaps `frames`."""
    first, last = frames or (-inf, inf)

    def is_replaced(strip: Any) -> bool:
        return strip.get(_OWNER) == owner and strip.frame_final_start <= last and strip.frame_final_end > first

    # One at a time, because removing a video also removes its effect.
    while scene.sequence_editor and (earlier := next(filter(is_replaced, _strips(scene)), None)):
        _strips(scene).remove(earlier)


def place_media(scene: Any, owner: str, path: Path, where: Placed) -> list[str]:
    """Returns the warnings. The sound is trimmed as the take is."""
    take, frame = where.take, round(where.zero_frame)
    try:
        member = find_bundle(path).media(str(take.meta.get("sound", "")))
        if member is None:
            return []
        file = member.as_file(takes_folder(scene))
    except (FaceCapError, OSError) as error:
        return [f"The take's sound was left out. {error}"]

    scene.sequence_editor_create()
    strips = _strips(scene)
    channel = max((strip.channel for strip in strips), default=0) + 1
    placed = []
    with suppress(RuntimeError):  # A video may have no sound.
        placed.append(strips.new_sound(file.stem, str(file), channel, frame))
        if placed[0].frame_duration <= 1:
            strips.remove(placed.pop())
    for sound in placed:
        sound.frame_final_end = min(sound.frame_final_end, where.last_frame + 1)
        sound.frame_final_start = max(sound.frame_final_start, where.first_frame)
    if file.suffix.lower() in VIDEOS:
        had_pictures = any(strip.type != "SOUND" for strip in strips)
        placed += (pictures := _add_movie(scene, file, channel + 1, frame))
        if pictures and not had_pictures:
            scene.render.use_sequencer = False  # Or the reference video would be rendered in place of the scene.
    for strip in placed:
        strip[_OWNER] = owner
    scene.sync_mode = "AUDIO_SYNC"
    return [] if placed else [f"Blender cannot read {file.name}, so the take has no sound"]


def _add_movie(scene: Any, file: Path, channel: int, frame: int) -> list[Any]:
    """A strip shows one picture per frame, whatever the video's own rate, so a speed effect makes it true."""
    movie = _strips(scene).new_movie(file.stem, str(file), channel, frame, fit_method="FIT")
    if not movie.fps:
        _strips(scene).remove(movie)
        return []
    speed = movie.fps / scene_fps(scene)
    movie.frame_final_duration = max(round(movie.frame_duration / speed), 1)
    source = {"input1" if bpy.app.version >= (4, 5) else "seq1": movie}
    effect = _strips(scene).new_effect("True Speed", "SPEED", channel + 1, frame, **source)
    effect.speed_control, effect.speed_factor = "MULTIPLY", speed
    return [movie, effect]


def _strips(scene: Any) -> Any:
    editor = scene.sequence_editor
    return editor.strips if hasattr(editor, "strips") else editor.sequences
