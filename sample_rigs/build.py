"""Build the characters and write their .blend files: `python -m sample_rigs.build`."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

# isort: split
import bmesh  # Importable only after bpy.

from .cartoon.assembly import CARTOON
from .character import Design, Piece
from .figure.assembly import FIGURE
from .geometry import Part, length
from .old_man.assembly import OLD_MAN
from .palette import Finish

FOLDER = Path(__file__).parent
OLDEST_BLENDER = (4, 2)
SMALLEST_MOVE = 0.02  # millimeters


def build_character(design: Design) -> bpy.types.Collection:
    """Add the character to the current scene."""
    scene: Any = bpy.context.scene
    collection = bpy.data.collections.new(design.collection)
    scene.collection.children.link(collection)
    armature = _add_armature(collection, design)
    materials = {name: _new_material(f"{design.armature} {name}", finish) for name, finish in design.palette.items()}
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
    material: Any = bpy.data.materials.new(name)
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
        offsets = shape * (length(shape) >= SMALLEST_MOVE)[:, None]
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
    bpy.data.libraries.write(str(FOLDER / design.file), set(bpy.data.scenes), compress=True)


def main() -> None:
    if bpy.app.version[:2] != OLDEST_BLENDER:
        raise SystemExit("Build with bpy 4.2, so that every supported Blender can open the file")
    for design in (CARTOON, FIGURE, OLD_MAN):
        _write(design)


if __name__ == "__main__":
    main()
