"""Build the characters and write their .blend files: `python -m sample_rigs.build`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

# isort: split
import bmesh  # Importable only after bpy.

from .character import BONES, Bone, Piece, pieces
from .figure import assembly, skeleton
from .geometry import Floats, Part, length
from .landmarks import to_meters
from .palette import PALETTE, Finish

BLEND_FILE = Path(__file__).with_name("sample_head.blend")
COLLECTION = "FaceCap Sample"
OLDEST_BLENDER = (4, 2)
SMALLEST_MOVE = 0.005  # millimeters


class Design(NamedTuple):
    file: Path
    collection: str
    armature: str
    bones: Mapping[str, Bone]
    pieces: Callable[[], dict[str, Piece]]
    palette: Mapping[str, Finish]
    to_meters: Callable[[Floats], Floats]


HEAD = Design(BLEND_FILE, COLLECTION, "Sample", BONES, pieces, PALETTE, to_meters)
FIGURE = Design(
    BLEND_FILE.with_name("sample_figure.blend"),
    "FaceCap Figure",
    "Figure",
    skeleton.bones(),
    assembly.pieces,
    PALETTE | assembly.CLOTHES,
    skeleton.to_meters,
)


def build_character(design: Design = HEAD) -> bpy.types.Collection:
    """Add the character to the current scene."""
    scene: Any = bpy.context.scene
    collection = bpy.data.collections.new(design.collection)
    scene.collection.children.link(collection)
    armature = _add_armature(collection, design)
    materials = {name: _new_material(name, finish) for name, finish in design.palette.items()}
    for name, piece in design.pieces().items():
        obj = bpy.data.objects.new(name, _new_mesh(name, piece.part, materials, design))
        collection.objects.link(obj)
        _skin(obj, piece, armature)
        _add_shape_keys(obj, piece, design)
    return collection


def _add_armature(collection: bpy.types.Collection, design: Design) -> bpy.types.Object:
    data = bpy.data.armatures.new(design.armature)
    data.display_type = "STICK"
    armature = bpy.data.objects.new(design.armature, data)
    collection.objects.link(armature)
    view_layer: Any = bpy.context.view_layer
    view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, bone in design.bones.items():
        edit_bone = data.edit_bones.new(name)
        edit_bone.head, edit_bone.tail = (design.to_meters(end).tolist() for end in (bone.head, bone.tail))
        edit_bone.parent = data.edit_bones[bone.parent] if bone.parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _new_material(name: str, finish: Finish) -> bpy.types.Material:
    material: Any = bpy.data.materials.new(f"Sample {name}")
    material.diffuse_color = finish.linear_rgba
    material.roughness = finish.roughness
    material.specular_intensity = finish.specular
    if material.node_tree is None:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = finish.linear_rgba
    inputs["Roughness"].default_value = finish.roughness
    inputs["Specular IOR Level"].default_value = finish.specular
    if finish.glow:
        inputs["Emission Color"].default_value = finish.linear_rgba
        inputs["Emission Strength"].default_value = finish.glow
    return material


def _new_mesh(name: str, part: Part, materials: dict[str, bpy.types.Material], design: Design) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(design.to_meters(part.points).tolist(), [], part.quads.tolist())
    slots = list(dict.fromkeys(part.materials))
    for slot in slots:
        mesh.materials.append(materials[slot])
    mesh.polygons.foreach_set("material_index", [slots.index(material) for material in part.materials])
    mesh.shade_smooth()

    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.recalc_face_normals(editable, faces=list(editable.faces))
    editable.to_mesh(mesh)
    editable.free()
    return mesh


def _skin(obj: Any, piece: Piece, armature: bpy.types.Object) -> None:
    obj.parent = armature
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    for bone, weights in piece.weights(piece.part.points).items():
        group = obj.vertex_groups.new(name=bone)
        for index in np.flatnonzero(weights > 0):
            group.add([int(index)], float(weights[index]), "REPLACE")


def _add_shape_keys(obj: Any, piece: Piece, design: Design) -> None:
    for name, shape in piece.shapes.items():
        offsets = shape(piece.part.anchors)
        offsets[length(offsets) < SMALLEST_MOVE] = 0
        if not offsets.any():
            continue
        if obj.data.shape_keys is None:
            obj.shape_key_add(name="Basis")
        key = obj.shape_key_add(name=name, from_mix=False)
        key.data.foreach_set("co", design.to_meters(piece.part.points + offsets).ravel())
        key.value = 0.0


def _write(design: Design) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    build_character(design)
    bpy.data.scenes[0].render.filepath = "//"
    # Unlike a normal save, this leaves out the interface, and with it the paths of the machine that built the file.
    bpy.data.libraries.write(str(design.file), set(bpy.data.scenes), compress=True)


def main() -> None:
    if bpy.app.version[:2] != OLDEST_BLENDER:
        raise SystemExit("Build with bpy 4.2, so that every supported Blender can open the file")
    for design in (HEAD, FIGURE):
        _write(design)


if __name__ == "__main__":
    main()
