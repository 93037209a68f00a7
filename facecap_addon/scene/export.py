"""Exports through Blender's own exporters, with the options under which a face's animation survives."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ..core.errors import FaceCapError, operator_cause
from ..core.files import AnyPath, written_whole
from ..core.progress import Progress
from ..formats import glb
from . import live
from .actions import active_curves, play
from .axes import facing, rest_matrix
from .character import Character, animation_owners, shape_keys
from .clips import Clip, as_strips, as_tracks, temporary_clips
from .mappings import require_character
from .overrides import overridden
from .performers import blender_path, scene_fps, scene_of
from .properties import FaceCapPerformer as Performer
from .properties import FaceCapTake
from .read_back import Contents, check_export
from .targets import is_driven

BVH_WARNING = "BVH carries bones only, not shape keys. Export FBX or glTF for the face"
_NOTICEABLE = 0.01


def export(
    performer: Performer, path: AnyPath, takes: Sequence[FaceCapTake] = (), *, calibration: AnyPath | None = None
) -> list[str]:
    """Write the character as `.fbx`, `.glb` or `.bvh`, read it back to check it, and return the warnings.

    The file gets the character's present animation or, where `takes` are given, one clip for each of them.
    """
    file, scene, character = blender_path(path), scene_of(performer), require_character(performer)
    if file.suffix.lower() not in EXPORTERS:
        raise FaceCapError(f"{file}: Cannot export this kind of file. Choose one of {', '.join(EXPORTERS)}")
    with live.suspended(), temporary_clips(performer, takes, calibration) as clips, written_whole(file) as scratch:
        span = (1, max(clip.frames for clip in clips)) if clips else _animated_range(character)
        first, last = span or (scene.frame_start, scene.frame_end)
        if first < 0:
            raise FaceCapError(f"The animation starts at frame {first}, and exports cannot. Move it to 0 or later")
        expected = [_contents(scene, character, clip.frames - 1, clip) for clip in clips]
        with overridden(scene, frame_end=last, frame_start=first):
            with _exporter_errors():
                warnings = EXPORTERS[file.suffix.lower()](scene, character, scratch, clips)
            frames = scene.frame_end - scene.frame_start
        if span and frames:
            check_export(scratch, expected or [_contents(scene, character, frames)], scene_fps(scene))
    return warnings if span else [*warnings, "The character has no animation yet. Bake a take first"]


def export_rig(performer: Performer, path: Path) -> list[str]:
    """As `.fbx` or `.glb`, with animation only if the character has some."""
    scene, character = scene_of(performer), require_character(performer)
    if _animated_range(character):
        return export(performer, path)
    with live.suspended(), written_whole(path) as scratch, _exporter_errors():
        return (_fbx if path.suffix.lower() == ".fbx" else _gltf)(scene, character, scratch, [], is_animated=False)


@contextmanager
def told_of_frames(tell: Callable[[Progress], None]) -> Iterator[None]:
    """Blender's exporters neither pause nor report, but they step through the scene's frames."""

    def follow(scene: Scene, *_: object) -> None:
        passed, frames = scene.frame_current - scene.frame_start, scene.frame_end - scene.frame_start
        tell(Progress(min(max(passed / max(frames, 1), 0), 1), "Sampling frames"))

    bpy.app.handlers.frame_change_post.append(follow)
    try:
        yield
    finally:
        bpy.app.handlers.frame_change_post.remove(follow)


@contextmanager
def _exporter_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, AttributeError) as error:
        remedy = "Check the free disk space, and that the exporter is enabled"
        raise FaceCapError(f"Blender's exporter failed ({operator_cause(error)}). {remedy}") from error


def _animated_range(character: Character) -> tuple[int, int] | None:
    animations = [owner.animation_data for owner in animation_owners(character) if owner.animation_data]
    ranges = [tuple(a.action.frame_range) for a in animations if len(active_curves(a.id_data))]
    strips = [
        strip for animation in animations for track in animation.nla_tracks if not track.mute for strip in track.strips
    ]
    ranges += [(strip.frame_start, strip.frame_end) for strip in strips]
    return (round(min(start for start, _ in ranges)), round(max(end for _, end in ranges))) if ranges else None


def _contents(scene: Scene, character: Character, frames: int, clip: Clip | None = None) -> Contents:
    """What the file must hold: every key that a plain curve moves."""
    contents = Contents(frames / scene_fps(scene))
    all_keys: list[Any] = [shape_keys(mesh) for mesh in character.meshes]
    for keys in all_keys:
        if clip and keys in clip.actions:
            play(keys, clip.actions[keys])
        blocks = {block.path_from_id("value"): block for block in keys.key_blocks[1:] if not block.mute}
        for curve in active_curves(keys):
            if (block := blocks.get(curve.data_path)) and not curve.mute and not is_driven(keys, curve.data_path):
                points = np.empty(2 * len(curve.keyframe_points), np.float32)
                curve.keyframe_points.foreach_get("co", points)
                if len(points) and np.ptp(points[1::2].clip(block.slider_min, block.slider_max)) > _NOTICEABLE:
                    contents.moving_keys.add(block.name)
        if clip and keys in clip.actions:
            play(keys, None)
    return contents


@contextmanager
def _gathered(scene: Scene, character: Character) -> Iterator[str]:
    """The name of a collection of the character alone. Unlike a selection, it can hold hidden objects."""
    collection = bpy.data.collections.new("FaceCap Export")
    with ExitStack() as undo:
        undo.callback(bpy.data.collections.remove, collection)
        scene.collection.children.link(collection)
        for part in character.objects:
            collection.objects.link(part)
            undo.enter_context(overridden(part, hide_viewport=False))
        yield collection.name


def _fbx(scene: Scene, character: Character, path: Path, clips: list[Clip], *, is_animated: bool = True) -> list[str]:
    with _gathered(scene, character) as collection, ExitStack() as undo:
        # Applying any modifier drops a mesh's shape keys. Meshes without keys keep theirs.
        for modifier in (modifier for mesh in character.meshes for modifier in mesh.modifiers):
            if modifier.type != "ARMATURE":
                undo.enter_context(overridden(modifier, show_viewport=False, show_render=False))
        undo.enter_context(as_strips(clips, character.objects[0]))
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            collection=collection,
            add_leaf_bones=False,
            bake_anim=is_animated,
            # Left at their defaults, the next three silently lose shape key curves.
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=bool(clips),
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )
    return _modifier_warnings(character)


def _gltf(scene: Scene, character: Character, path: Path, clips: list[Clip], *, is_animated: bool = True) -> list[str]:
    # The exporter multiplies by the rate's base where it should divide, which would play 29.97 fps as 30.03.
    true_rate = overridden(scene.render, fps_base=1 / scene.render.fps_base)
    named = overridden(scene, name=path.stem)  # A sampled animation is called after the scene.
    with _gathered(scene, character) as collection, true_rate, named, as_tracks(clips):
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            collection=collection,
            export_animations=is_animated,
            # Sampling the scene, unlike the active actions, also gets the NLA and keys that drivers move.
            export_animation_mode="NLA_TRACKS" if clips else "SCENE",
            export_anim_scene_split_object=False,
            export_anim_slide_to_zero=True,
            export_optimize_animation_keep_anim_object=bool(clips),
        )
    if clips:
        # The exporter also makes animations of the character's own tracks, even muted ones.
        glb.keep_animations(path, {clip.name for clip in clips})
    return _modifier_warnings(character)


def _modifier_warnings(character: Character) -> list[str]:
    modified = [mesh.name for mesh in character.meshes if any(m.type != "ARMATURE" for m in mesh.modifiers)]
    return [f"Modifiers were left off {', '.join(modified)}, to keep the shape keys"] if modified else []


@contextmanager
def _y_up_twin(scene: Scene, armature: Any) -> Iterator[tuple[Any, float]]:
    """The BVH exporter writes an armature's own axes and units. This one stands on the floor, Y up, facing +Z."""
    world = rest_matrix(armature)
    scale = float(np.cbrt(abs(np.linalg.det(world))))
    placing = np.eye(4)
    placing[:3] = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]) @ facing(armature).T @ world[:3] / scale
    placing[[0, 2], 3] = 0
    twin = armature.copy()
    twin.data, twin.hide_viewport = armature.data.copy(), False
    try:
        twin.data.transform(Matrix(placing.tolist()))
        scene.collection.objects.link(twin)
        yield twin, scale
    finally:
        bpy.data.armatures.remove(twin.data)


def _bvh(scene: Scene, character: Character, path: Path, clips: list[Clip]) -> list[str]:
    if character.armature is None:
        raise FaceCapError("BVH needs an armature, and this character has none. Export FBX or glTF")
    if len(clips) > 1:
        raise FaceCapError("BVH holds one clip. Export the takes one at a time, or as FBX or glTF")
    if broken := [bone.name for bone in character.armature.data.bones if "\n" in bone.name or "\r" in bone.name]:  # type: ignore[union-attr]
        raise FaceCapError(f"BVH cannot hold the line break in the bone {broken[0]!r}. Rename it")
    for owner, action in clips[0].actions.items() if clips else ():
        play(owner, action)
    with _y_up_twin(scene, character.armature) as (twin, scale), bpy.context.temp_override(object=twin):
        span: Any = {"frame_start": scene.frame_start, "frame_end": scene.frame_end}
        bpy.ops.export_anim.bvh(filepath=str(path), global_scale=100 * scale, **span)
    return [BVH_WARNING] if character.meshes else []


EXPORTERS: dict[str, Callable[[Scene, Character, Path, list[Clip]], list[str]]] = {
    ".fbx": _fbx,
    ".glb": _gltf,
    ".bvh": _bvh,
}
