"""Opens and imports rig files, and saves the result."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..core.errors import FaceCapError, about_file, operator_cause
from ..core.files import AnyPath, written_whole
from ..formats import vrm
from .character import HUMANOID_BONES, KEY_MEANINGS, find_character, key_names
from .performers import active_performer, add_performer, blender_path, current_scene
from .properties import FaceCapPerformer as Performer


def open_rig(path: AnyPath) -> Performer:
    """Replace the open file with a `.blend`, `.fbx`, `.glb` or `.vrm`. Returns its own performer, or a new one."""
    return _open_character(Path(path).absolute(), needs_a_rig=True)


def open_head(path: AnyPath) -> Performer:
    """The same for a character that may be no more than meshes, as in an `.obj`."""
    return _open_character(Path(path).absolute(), needs_a_rig=False)


def _open_character(file: Path, *, needs_a_rig: bool) -> Performer:
    with _reading(file):
        _open(file)
        if (performer := active_performer()) and performer.character:
            return performer
        objects = current_scene().objects
        meshes = sorted((part for part in objects if key_names(part)), key=lambda mesh: -len(key_names(mesh)))
        chosen = meshes or sorted((part for part in objects if part.type == "ARMATURE"), key=_weight, reverse=True)
        if not chosen and needs_a_rig:
            raise FaceCapError("It has no shape keys and no armature. Run `facecap autorig` on it first")
        # Loose meshes may be teeth or hair; what belongs to another armature is another character.
        loose = [part for part in objects if part.type == "MESH" and part.visible_get()]
        if not (chosen := chosen or loose):
            raise FaceCapError("It has no visible mesh. Choose a file with a head")
        return add_performer(chosen[0], *(part for part in loose if not find_character([part]).armature))


def _weight(armature: Any) -> tuple[int, int]:
    """The character's armature moves the most meshes, or has the most bones. Rigify keeps a metarig beside it."""
    return sum(part.type == "MESH" for part in find_character([armature]).objects), len(armature.data.bones)


def _open(file: Path) -> None:
    if file.suffix.lower() == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(file), load_ui=False, use_scripts=False)
    else:
        start_empty()
        _import(file)


def import_character(path: AnyPath) -> list[Object]:
    """Add the objects of an `.obj`, `.fbx`, `.glb` or `.vrm` to the scene."""
    file, before = blender_path(path), set(bpy.data.objects)
    with _reading(file):
        _import(file)
    return sorted(set(bpy.data.objects) - before, key=lambda part: (-len(key_names(part)), part.name))


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    with about_file(file):
        file.stat()
        try:
            yield
        except RuntimeError as error:
            raise FaceCapError(f"Blender cannot read it ({operator_cause(error)}). Export the rig again") from error


def _import(file: Path) -> None:
    if file.suffix.lower() == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(file))
    elif file.suffix.lower() == ".obj":
        bpy.ops.wm.obj_import(filepath=str(file))
    elif file.suffix.lower() in (".glb", ".gltf", ".vrm"):
        before, objects = set(bpy.data.meshes), set(bpy.data.objects)
        bpy.ops.import_scene.gltf(filepath=str(file), disable_bone_shape=True)
        _note_key_meanings(set(bpy.data.meshes) - before, vrm.key_meanings(file))
        if humanoid := vrm.humanoid_bones(file):
            for armature in (part for part in set(bpy.data.objects) - objects if part.type == "ARMATURE"):
                armature[HUMANOID_BONES] = json.dumps(humanoid)
    else:
        raise FaceCapError("This is not a kind of rig that FaceCap opens. Choose a .blend, .fbx, .glb, .vrm or .obj")


def _note_key_meanings(meshes: Iterable[Any], by_mesh: dict[str, vrm.KeyMeanings]) -> None:
    for mesh in meshes:
        meanings = by_mesh.get(mesh.name) or by_mesh.get(mesh.name.rpartition(".")[0])
        if meanings and mesh.shape_keys:
            names = dict(enumerate(mesh.shape_keys.key_blocks.keys()[1:]))
            stated = {
                name: {names[n]: weight for n, weight in keys.items() if n in names} for name, keys in meanings.items()
            }
            mesh.shape_keys[KEY_MEANINGS] = json.dumps(stated)


def start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def save_blend(path: Path) -> None:
    with written_whole(path.absolute()) as scratch:
        # Relative paths must suit the final folder, so the scratch file lies in it too.
        beside = scratch.parent.with_suffix(".blend")
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(beside), copy=True, compress=True)
        except RuntimeError as error:
            raise FaceCapError(
                f"Blender cannot save it ({operator_cause(error)}). Check the free disk space"
            ) from error
        beside.replace(scratch)


def set_fps(scene: Scene, fps: float) -> None:
    """29.97 and its kin are stored as Blender's presets store them."""
    whole = round(fps)
    scene.render.fps = whole
    scene.render.fps_base = 1.001 if fps != whole and abs(whole / 1.001 - fps) < 0.005 else whole / fps
