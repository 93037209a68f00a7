"""Fills, saves and loads a performer's mapping table."""

from bpy.types import Object

from ..core.errors import FaceCapError
from ..core.files import AnyPath
from ..formats.documents import read_document, write_document
from ..pipeline.automap import AutoMapReport, match_keys
from ..pipeline.bone_names import find_bone
from ..pipeline.mapping import JOINTS, Joint, RigMapping, Row
from .character import Character, bones_of, character_of, key_names
from .performers import blender_path, from_group, to_group
from .properties import FaceCapPerformer as Performer


def require_character(performer: Performer) -> Character:
    character = character_of(performer)
    if not character.objects:
        raise FaceCapError("There is no character. Select yours and press Use Selected")
    return character


def auto_map(performer: Performer) -> AutoMapReport:
    """Replace the mapping with one found from the names of the character's keys and bones."""
    character = require_character(performer)
    rows, report = match_keys({mesh.name: key_names(mesh) for mesh in character.meshes})
    joints = {}
    if armature := character.armature:
        bones = bones_of(armature).keys()
        joints = {role: Joint(armature.name, bone) for role in JOINTS if (bone := find_bone(role, bones))}
    set_mapping(performer, RigMapping(rows, neck_share=performer.neck_share, mirror=performer.mirror, **joints))
    performer.report = str(report)
    return report


def _name(part: Object | None) -> str:
    return part.name if part else ""


def mapping_of(performer: Performer) -> RigMapping:
    rows = tuple(from_group(Row, row, object=_name(row.object)) for row in performer.rows)
    joints = {role: Joint(_name((joint := getattr(performer, role)).object), joint.bone) for role in JOINTS}
    return from_group(RigMapping, performer, rows=rows, **joints)


def set_mapping(performer: Performer, mapping: RigMapping) -> None:
    """Objects are looked for within the character, so that a mapping moves between characters."""
    character = character_of(performer)
    objects = {part.name: part for part in character.objects}
    performer.rows.clear()
    for row in mapping.rows:
        to_group(row, performer.rows.add(), object=objects.get(row.object))
    for role in JOINTS:
        joint: Joint = getattr(mapping, role)
        owner = objects.get(joint.object) or (character.armature if joint.bone else None)
        to_group(joint, getattr(performer, role), object=owner)
    performer.neck_share, performer.mirror, performer.active_row = mapping.neck_share, mapping.mirror, 0
    performer.report = ""


def save_mapping(performer: Performer, path: AnyPath) -> None:
    """Write the performer's mapping as JSON."""
    write_document(mapping_of(performer), blender_path(path))


def load_mapping(performer: Performer, path: AnyPath) -> None:
    """Replace the performer's mapping with a saved one."""
    set_mapping(performer, read_document(RigMapping, blender_path(path)))
