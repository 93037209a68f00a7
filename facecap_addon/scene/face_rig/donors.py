"""Reads a donor, from the scene or from a file, and fits its shapes to the head being rigged."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...autorig.donor import transferred
from ...autorig.placement import NOT_A_HEAD
from ...autorig.points import Points
from ...autorig.rig import FaceRig
from ...core.errors import FaceCapError, about_file
from ...core.files import AnyPath
from ...core.names import WEIGHT_NAMES
from ...core.progress import Steps, within
from ...core.streams import Floats
from ..axes import rest_matrix
from ..character import Character, find_character, key_moves, key_names
from ..performers import blender_path, current_scene
from ..rig_files import import_character
from .helper_keys import action_of, is_offset
from .meshes import Meshes, read_meshes, rest_points, transformed
from .placing import finding_on
from .points import own_places

NO_FACE = "No face was found on the donor. Add it as a performer, click its feature points, and pick it as the donor"


class Donor(NamedTuple):
    """Holds none of Blender's data."""

    meshes: Meshes
    shapes: dict[str, Floats]
    """(vertices, 3), world."""
    points: Points | None
    """Its feature points, if it stores any."""


def read_donor(chosen: Object | AnyPath, target: Character) -> Donor:
    if isinstance(chosen, Object):
        if chosen in target.objects:
            raise FaceCapError(f"{chosen.name} is part of the character. Pick another rigged head as the donor")
        return _read(chosen, (part for part in current_scene().objects if part not in target.objects), target)
    with _borrowed(file := blender_path(chosen)) as objects, about_file(file):
        if not objects:
            raise FaceCapError("It has no objects. Choose a rigged head as the donor")
        return _read(max(objects, key=lambda part: len(key_names(part))), objects, target)


def donating(donor: Donor, rig: FaceRig, model: AnyPath | None) -> Steps[dict[str, Floats]]:
    try:
        points = donor.points or (yield from within(finding_on(donor.meshes, model), 0, 0.2)).points
    except FaceCapError as error:
        raise FaceCapError(NO_FACE if str(error) == NOT_A_HEAD else f"The donor: {error}") from error
    return (yield from within(transferred(FaceRig(donor.meshes.surface, points), donor.shapes, rig), 0.2, 1))


def key_offsets(meshes: Meshes, keys: dict[Any, str]) -> Floats:
    """(vertices, 3), world: what one key on each of some meshes does."""
    offsets = np.zeros(meshes.points.shape, np.float32)
    for part in (part for part in meshes.parts if keys.get(part.mesh) in key_names(part.mesh)):
        block = part.mesh.data.shape_keys.key_blocks[keys[part.mesh]]
        offsets[part.rows] = key_moves(part.mesh, block) @ part.matrix[:3, :3].T
    return offsets


def _read(chosen: Any, others: Iterable[Any], target: Character) -> Donor:
    character = Character([part for part in find_character([chosen]).objects if part not in target.objects])
    if not character.meshes:
        raise FaceCapError("The donor has no shape keys. Choose a rigged head")
    meshes = read_meshes(Character([*character.objects, *_loose_within(character, others)]))
    keys: dict[str, dict[Any, str]] = {}
    for part in meshes.parts:
        for name in (name for name in key_names(part.mesh) if not is_offset(name)):
            usual = name if "+" in name or action_of(name) != name else WEIGHT_NAMES.get(name) or name
            keys.setdefault(name if part.mesh in keys.get(usual, ()) else usual, {})[part.mesh] = name
    shapes = {name: offsets for name, own in keys.items() if (offsets := key_offsets(meshes, own)).any()}
    head = next((part for part in meshes.parts if part.mesh.facecap_head.version), None)
    points = head and {name: transformed(head.matrix, place) for name, place in own_places(head.mesh).items()}
    return Donor(replace(meshes, parts=[replace(part, mesh=None) for part in meshes.parts]), shapes, points or None)


def _loose_within(character: Character, others: Iterable[Any]) -> Iterator[Any]:
    """Eyes and teeth are often objects of their own."""
    points = np.concatenate([transformed(rest_matrix(mesh), rest_points(mesh)) for mesh in character.meshes])
    for part in others:
        if (
            part.type == "MESH"
            and part not in character.objects
            and len(part.data.vertices)
            and not part.find_armature()
        ):
            own = transformed(rest_matrix(part), rest_points(part))
            if (points.min(axis=0) <= own.min(axis=0)).all() and (own.max(axis=0) <= points.max(axis=0)).all():
                yield part


@contextmanager
def _borrowed(file: Path) -> Iterator[list[Any]]:
    """The file's objects, in the scene for a moment. Importers also change the frame rate and the selection."""
    scene, before = current_scene(), set(bpy.data.user_map())
    layer: Any = bpy.context.view_layer
    timing, active = (scene.render.fps, scene.render.fps_base), layer.objects.active
    selected = list(layer.objects.selected)
    try:
        yield _appended(file) if file.suffix.lower() == ".blend" else import_character(file)
    finally:
        bpy.data.batch_remove([own for own in bpy.data.user_map() if own not in before and own.id_type != "KEY"])
        (scene.render.fps, scene.render.fps_base), layer.objects.active = timing, active
        for part in selected:
            part.select_set(True)


def _appended(file: Path) -> list[Any]:
    libraries: Any = bpy.data.libraries
    with about_file(file):
        file.stat()
        if bpy.data.filepath and file.resolve() == Path(bpy.data.filepath).resolve():
            raise FaceCapError("This is the open file. Pick the donor among its objects, or choose another file")
        with libraries.load(str(file)) as (offered, taken):
            taken.objects = offered.objects
    collection: Any = current_scene().collection
    for part in taken.objects:
        collection.objects.link(part)
    bpy.context.view_layer.update()  # type: ignore[union-attr]
    return list(taken.objects)
