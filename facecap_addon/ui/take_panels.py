"""Steps 4 and 5: recording and the list of takes, then baking and export."""

from typing import Any

from bpy.types import Context, UILayout

from ..core.regions import BAKED_REGIONS
from ..scene import live, scrubbing, take_files, takes
from ..scene.findings import recent
from ..scene.performers import active_item, active_performer, key_of, scene_of
from ..scene.properties import FaceCapPerformer as Performer
from ..scene.properties import settings_of
from .bake_operators import FACECAP_OT_bake, FACECAP_OT_stop_and_bake
from .footage_operators import FACECAP_OT_track, shows_missing_parts
from .import_operators import FACECAP_OT_import_take
from .long_work import shows_progress
from .widgets import (
    PerformerPanel,
    SimpleList,
    Subpanel,
    big_button,
    corrections,
    fields,
    list_with_buttons,
    locked_by,
    paragraph,
)

_EXPORTS = {"FBX": "FBX", "GLB": "glTF", "BVH": "BVH"}


def _is_missing(entry: Any) -> bool:
    return recent(("missing", entry.uid, entry.path), lambda: take_files.is_missing(entry))


def _body_takes(performer: Performer) -> set[str]:
    """Their uids."""
    return recent(("bodies", key_of(performer)), lambda: {entry.uid for entry in performer.takes if entry.has_body})


class FACECAP_UL_takes(SimpleList):
    def draw_entry(self, layout: UILayout, item: Any) -> None:
        split = layout.split(factor=0.58)
        icon: Any = "PACKAGE" if item.packed else "ERROR" if _is_missing(item) else "NONE"
        split.prop(item, "name", text="", emboss=False, icon=icon)
        split.label(text=f"{item.duration:.1f} s{f'  ★{item.rating}' if item.rating else ''}")


class FACECAP_PT_takes(PerformerPanel):
    bl_label = "4. Takes"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        session = live.session_of(performer)
        if session and session.recording:
            alert = layout.column()
            alert.alert = True
            big_button(alert, "facecap.stop_recording", "SNAP_FACE", text=f"Stop ({session.prompt})")
        else:
            big_button(layout, "facecap.record", "REC")
        shows_progress(layout, FACECAP_OT_track)
        shows_progress(layout, FACECAP_OT_import_take)
        buttons = list_with_buttons(layout, "FACECAP_UL_takes", performer, "takes", "active_take", 2)
        buttons.operator("facecap.import_take", text="", icon="IMPORT")
        buttons.operator("facecap.remove_take", text="", icon="REMOVE")
        buttons.operator("facecap.preview_take", text="", icon="HIDE_OFF", depress=bool(scrubbing.previewed))
        if (entry := active_item(performer.takes, performer.active_take)) and _is_missing(entry):
            layout.operator("facecap.find_takes", icon="VIEWZOOM")


class FACECAP_PT_take(Subpanel):
    bl_label = "Selected Take"
    bl_parent_id = "FACECAP_PT_takes"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        entry = active_item(performer.takes, performer.active_take)
        if entry is None:
            paragraph(layout, "Record or import a take first.")
            return
        for warning in entry.warnings.splitlines():
            paragraph(layout, warning, "ERROR")
        fields(layout, entry, "note", "rating", "is_clip")
        fields(layout, entry, "trim_start", "trim_end", "offset")
        row = layout.row(align=True)
        row.operator("facecap.report_take", text="Report")
        row.operator("facecap.pack_take", text="Unpack" if entry.packed else "Pack")
        row.operator("facecap.export_take", text="To CSV")


class FACECAP_PT_take_file(Subpanel):
    bl_label = "File Options"
    bl_parent_id = "FACECAP_PT_take"

    @classmethod
    def poll(cls, context: Context) -> bool:
        performer = active_performer()
        return bool(performer and active_item(performer.takes, performer.active_take))

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        entry = performer.takes[performer.active_take]
        reading = locked_by(layout, "Unpack to change these." if entry.packed else "")
        fields(reading, entry, "path", "rate", "timecode_base", "subject")
        corrections(layout, entry)


class FACECAP_PT_footage(Subpanel):
    bl_label = "From Video"
    bl_parent_id = "FACECAP_PT_takes"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        if not shows_missing_parts(layout):
            layout.operator(FACECAP_OT_track.bl_idname, icon="FILE_MOVIE")
        layout.operator(FACECAP_OT_track.bl_idname, text="Track RGB-D Folder", icon="FILE_FOLDER")


class FACECAP_PT_recording(Subpanel):
    bl_label = "Recording Options"
    bl_parent_id = "FACECAP_PT_takes"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        scene = scene_of(performer)
        fields(layout, settings_of(scene), "slate", "countdown", "stop_after", "play_timeline", "takes_folder")
        paragraph(layout, f"Takes go to {takes.takes_folder(scene)}")


class FACECAP_PT_bake(PerformerPanel):
    bl_label = "5. Bake and Export"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        entry = active_item(performer.takes, performer.active_take)
        if entry and _body_takes(performer) - {entry.uid}:
            partner = takes.body_take_of(performer, entry)
            text = f"With the Body of {partner.name}" if partner else "With Another Take's Body"
            layout.operator_menu_enum("facecap.pair_takes", "body_take", text=text, icon="OUTLINER_OB_ARMATURE")
            if partner:
                layout.prop(performer, "head_owner")
        if not (shows_progress(layout, FACECAP_OT_bake) or shows_progress(layout, FACECAP_OT_stop_and_bake)):
            session = live.session_of(performer)
            operator = FACECAP_OT_stop_and_bake if session and session.recording else FACECAP_OT_bake
            big_button(layout, operator.bl_idname, "KEYTYPE_KEYFRAME_VEC")
        row = layout.row(align=True)
        for kind, label in _EXPORTS.items():
            row.operator("facecap.export", text=label, icon="EXPORT").format = kind


class FACECAP_PT_bake_options(Subpanel):
    bl_label = "Bake Options"
    bl_parent_id = "FACECAP_PT_bake"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        for name in ("destination", "start_frame", "bake_calibration", "tolerance", "use_media"):
            layout.prop(performer, name)


class FACECAP_PT_retake(Subpanel):
    bl_label = "Retake"
    bl_parent_id = "FACECAP_PT_bake_options"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        paragraph(layout, "Only these regions are baked:")
        grid = layout.grid_flow(columns=2, align=True)
        grid.use_property_split = False
        for region in BAKED_REGIONS:
            grid.prop_enum(performer, "regions", region)
        layout.prop(performer, "use_punch")
        if performer.use_punch:
            fields(layout, performer, "punch_in", "punch_out")
        layout.prop(performer, "blend_frames")


CLASSES = (
    FACECAP_UL_takes,
    FACECAP_PT_takes,
    FACECAP_PT_take,
    FACECAP_PT_take_file,
    FACECAP_PT_recording,
    FACECAP_PT_footage,
    FACECAP_PT_bake,
    FACECAP_PT_bake_options,
    FACECAP_PT_retake,
)
