"""Puts the sound or video that lies beside a take into the sequencer."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import FaceCapError
from ..core.take import Take
from ..formats.bundles import VIDEOS, find_bundle
from .performers import scene_fps
from .takes import takes_folder

_OWNER = "facecap_performer"


def place_media(scene: Any, owner: str, path: Path, take: Take, frame: int) -> list[str]:
    """`frame` is where the take's first sample falls. Replaces what an earlier bake of `owner` placed."""
    if scene.sequence_editor:
        for strip in [strip for strip in _strips(scene) if strip.get(_OWNER) == owner]:
            _strips(scene).remove(strip)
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
    if file.suffix.lower() in VIDEOS:
        if all(strip.type == "SOUND" for strip in strips):
            scene.render.use_sequencer = False  # Or the reference video would be rendered in place of the scene.
        placed.append(movie := strips.new_movie(file.stem, str(file), channel + 1, frame, fit_method="FIT"))
        if movie.fps:
            # A strip shows one picture per frame, whatever the video's own rate.
            true_length = round(movie.frame_duration / movie.fps * scene_fps(scene))
            movie.retiming_keys.add(timeline_frame=frame)
            movie.retiming_keys[-1].timeline_frame = frame + true_length
    for strip in placed:
        strip[_OWNER] = owner
    scene.sync_mode = "AUDIO_SYNC"
    return [] if placed else [f"Blender cannot read {file.name}, so the take has no sound"]


def _strips(scene: Any) -> Any:
    editor = scene.sequence_editor
    return editor.strips if hasattr(editor, "strips") else editor.sequences
