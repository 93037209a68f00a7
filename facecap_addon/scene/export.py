"""Exports through Blender's own exporters, with the options under which a face's animation survives."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ..core.errors import FaceCapError
from ..core.files import AnyPath, written_whole
from . import live
from .character import Character, shape_keys
from .mappings import require_character
from .performers import blender_path, scene_of
from .properties import FaceCapPerformer as Performer

BVH_WARNING = "BVH carries bones only, not shape keys. Export FBX or glTF for the face"


def export(performer: Performer, path: AnyPath) -> list[str]:
    """Write the character and its present animation as `.fbx`, `.glb` or `.bvh`. Returns the warnings."""
    file, scene, character = blender_path(path), scene_of(performer), require_character(performer)
    if file.suffix.lower() not in EXPORTERS:
        raise FaceCapError(f"{file}: Cannot export this kind of file. Choose one of {', '.join(EXPORTERS)}")
    first, last = _animated_range(character) or (scene.frame_start, scene.frame_end)
    with live.suspended(), written_whole(file) as scratch, overridden(scene, frame_end=last, frame_start=first):
        try:
            return EXPORTERS[file.suffix.lower()](scene, character, scratch)
        except (RuntimeError, AttributeError) as error:
            cause = str(error).strip().splitlines()[-1]
            raise FaceCapError(f"Blender's exporter failed ({cause}). Check that it is enabled in Add-ons") from error


def _animated_range(character: Character) -> tuple[int, int] | None:
    owners: list[Any] = [*character.objects, *map(shape_keys, character.meshes)]
    animations = [owner.animation_data for owner in owners if owner.animation_data]
    ranges = [tuple(animation.action.frame_range) for animation in animations if animation.action]
    ranges += [(s.frame_start, s.frame_end) for a in animations for track in a.nla_tracks for s in track.strips]
    return (round(min(start for start, _ in ranges)), round(max(end for _, end in ranges))) if ranges else None


@contextmanager
def overridden(holder: Any, **values: Any) -> Iterator[None]:
    before = {name: getattr(holder, name) for name in values}
    try:
        for name, value in values.items():
            setattr(holder, name, value)
        yield
    finally:
        for name, value in reversed(before.items()):
            setattr(holder, name, value)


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


def _fbx(scene: Scene, character: Character, path: Path) -> list[str]:
    with _gathered(scene, character) as collection, ExitStack() as undo:
        # Applying any modifier drops a mesh's shape keys. Meshes without keys keep theirs.
        for modifier in (modifier for mesh in character.meshes for modifier in mesh.modifiers):
            if modifier.type != "ARMATURE":
                undo.enter_context(overridden(modifier, show_viewport=False, show_render=False))
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            collection=collection,
            add_leaf_bones=False,
            # With either of the next two on, or any simplification, shape key curves are silently lost.
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )
    return _modifier_warnings(character)


def _gltf(scene: Scene, character: Character, path: Path) -> list[str]:
    # The exporter multiplies by the rate's base where it should divide, which would play 29.97 fps as 30.03.
    with _gathered(scene, character) as collection, overridden(scene.render, fps_base=1 / scene.render.fps_base):
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            collection=collection,
            export_animation_mode="ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name=path.stem,
            export_anim_slide_to_zero=True,
        )
    return _modifier_warnings(character)


def _modifier_warnings(character: Character) -> list[str]:
    modified = [mesh.name for mesh in character.meshes if any(m.type != "ARMATURE" for m in mesh.modifiers)]
    return [f"Modifiers were left off {', '.join(modified)}, to keep the shape keys"] if modified else []


def _bvh(scene: Scene, character: Character, path: Path) -> list[str]:
    if character.armature is None:
        raise FaceCapError("BVH needs an armature, and this character has none. Export FBX or glTF")
    with bpy.context.temp_override(object=character.armature, active_object=character.armature):
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=scene.frame_start, frame_end=scene.frame_end)
    return [BVH_WARNING]


EXPORTERS = {".fbx": _fbx, ".glb": _gltf, ".bvh": _bvh}
