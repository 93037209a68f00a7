"""Heads with shapes made by other people, as the truth for ours."""

from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from facecap_addon.core.channels import ARKIT
from facecap_addon.core.names import WEIGHT_SPELLINGS, NameIndex
from facecap_addon.core.streams import Floats, Indices

from . import ict
from .harness import DATA

_NAMES = NameIndex(WEIGHT_SPELLINGS)


class Head(NamedTuple):
    points: Floats
    """(vertices, 3) of all its meshes, in the world."""
    triangles: Indices
    shapes: dict[str, Floats]
    """(vertices, 3) offsets by ARKit's name."""


def imported_head(path: Path) -> Head:
    bpy.ops.wm.read_homefile(use_empty=True)
    operators: Any = bpy.ops
    importers = {
        ".obj": operators.wm.obj_import,
        ".fbx": operators.import_scene.fbx,
        ".glb": operators.import_scene.gltf,
    }
    importers[path.suffix](filepath=str(path))
    bone_shapes = {bone.custom_shape for own in bpy.data.objects if own.pose for bone in own.pose.bones}
    meshes: list[Any] = [own for own in bpy.data.objects if own.type == "MESH" and own not in bone_shapes]
    ends = np.cumsum([len(mesh.data.vertices) for mesh in meshes])
    points, triangles = np.zeros((ends[-1], 3)), []
    shapes: dict[str, Floats] = {}
    for mesh, end in zip(meshes, ends.tolist(), strict=True):
        rows = slice(end - len(mesh.data.vertices), end)
        points[rows] = _in_world(mesh, mesh.data.vertices)
        triangles.append(np.array([triangle.vertices for triangle in mesh.data.loop_triangles]) + rows.start)
        for key in mesh.data.shape_keys.key_blocks if mesh.data.shape_keys else ():
            if name := _NAMES.get(key.name.rpartition(".")[2]):
                shapes.setdefault(name, np.zeros_like(points))[rows] = _in_world(mesh, key.data) - points[rows]
    return Head(points, np.concatenate(triangles), shapes)


def _in_world(mesh: Any, vertices: Any) -> Floats:
    places, matrix = np.empty(len(vertices) * 3, np.float32), np.array(mesh.matrix_world)
    vertices.foreach_get("co", places)
    return places.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def ict_head(seed: int | None = None) -> Head:
    head = ict.mean_head() if seed is None else ict.identity(seed)
    shapes = {name: shape for name, shape in zip(ARKIT, head.shapes, strict=True) if shape.any()}
    return Head(head.neutral.astype(float), head.triangles.astype(int), shapes)


def rigged_heads() -> dict[str, Head]:
    return {
        "Face Cap": imported_head(DATA / "rigs/FaceCapLiveModeAvatar.fbx"),
        "MakeHuman": imported_head(DATA / "rigs/MakeHuman_arkit_mixamo.glb"),
        "ICT": ict_head(),
    }


def cosine(first: Floats, second: Floats) -> float:
    """Between two displacement fields."""
    return float((first * second).sum() / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-30))


def subdivided(head: Head) -> Head:
    """Each triangle as four, without shapes."""
    count = len(head.points)
    sides = np.sort(np.stack([head.triangles, np.roll(head.triangles, -1, axis=1)], axis=-1), axis=-1) @ (count, 1)
    keys, middles = np.unique(sides.ravel(), return_inverse=True)
    (a, b, c), (ab, bc, ca) = head.triangles.T, middles.reshape(-1, 3).T + count
    points = np.concatenate([head.points, head.points[np.array(np.divmod(keys, count))].mean(axis=0)])
    return Head(
        points,
        np.concatenate([np.column_stack(own) for own in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))]),
        {},
    )
