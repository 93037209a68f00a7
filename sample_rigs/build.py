"""Build the character and write sample_head.blend: `python -m sample_rigs.build`."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

# isort: split
import bmesh  # Importable only after bpy.

from .character import BONES, Piece, pieces
from .geometry import Part, length
from .landmarks import to_meters
from .palette import PALETTE

BLEND_FILE = Path(__file__).with_name("sample_head.blend")
COLLECTION = "FaceCap Sample"
OLDEST_BLENDER = (4, 2)
SMALLEST_MOVE = 0.005  # millimeters


def build_character() -> bpy.types.Collection:
    """Add the character to the current scene."""
    scene: Any = bpy.context.scene
    collection = bpy.data.collections.new(COLLECTION)
    scene.collection.children.link(collection)
    armature = _add_armature(collection)
    materials = {name: _new_material(name) for name in PALETTE}
    for name, piece in pieces().items():
        obj = bpy.data.objects.new(name, _new_mesh(name, piece.part, materials))
        collection.objects.link(obj)
        _skin(obj, piece, armature)
        _add_shape_keys(obj, piece)
    return collection


def _add_armature(collection: bpy.types.Collection) -> bpy.types.Object:
    data = bpy.data.armatures.new("Sample")
    data.display_type = "STICK"
    armature = bpy.data.objects.new("Sample", data)
    collection.objects.link(armature)
    view_layer: Any = bpy.context.view_layer
    view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, bone in BONES.items():
        edit_bone = data.edit_bones.new(name)
        edit_bone.head, edit_bone.tail = to_meters(bone.head).tolist(), to_meters(bone.tail).tolist()
        edit_bone.parent = data.edit_bones[bone.parent] if bone.parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _new_material(name: str) -> bpy.types.Material:
    finish = PALETTE[name]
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


def _new_mesh(name: str, part: Part, materials: dict[str, bpy.types.Material]) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(to_meters(part.points).tolist(), [], part.quads.tolist())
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


def _add_shape_keys(obj: Any, piece: Piece) -> None:
    for name, shape in piece.shapes.items():
        offsets = shape(piece.part.anchors)
        offsets[length(offsets) < SMALLEST_MOVE] = 0
        if not offsets.any():
            continue
        if obj.data.shape_keys is None:
            obj.shape_key_add(name="Basis")
        key = obj.shape_key_add(name=name, from_mix=False)
        key.data.foreach_set("co", to_meters(piece.part.points + offsets).ravel())
        key.value = 0.0


def main() -> None:
    if bpy.app.version[:2] != OLDEST_BLENDER:
        raise SystemExit("Build with bpy 4.2, so that every supported Blender can open the file")
    bpy.ops.wm.read_homefile(use_empty=True)
    build_character()
    bpy.data.scenes[0].render.filepath = "//"
    # Unlike a normal save, this leaves out the interface, and with it the paths of the machine that built the file.
    bpy.data.libraries.write(str(BLEND_FILE), set(bpy.data.scenes), compress=True)


if __name__ == "__main__":
    main()
