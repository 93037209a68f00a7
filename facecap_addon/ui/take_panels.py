"""Steps 4 and 5: recording, and baking and export."""

from typing import Any

from bpy.types import UILayout

from ..scene import live
from ..scene.performers import active_item, scene_of
from ..scene.properties import FaceCapPerformer as Performer
from ..scene.properties import settings_of
from ..scene.takes import takes_folder
from .widgets import PerformerPanel, SimpleList, big_button, corrections, list_with_buttons, paragraph


class FACECAP_UL_takes(SimpleList):
    def draw_entry(self, layout: UILayout, item: Any) -> None:
        split = layout.split(factor=0.7)
        split.prop(item, "name", text="", emboss=False)
        split.label(text=f"{item.duration:.1f} s")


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
        buttons = list_with_buttons(layout, "FACECAP_UL_takes", performer, "takes", "active_take", 2)
        buttons.operator("facecap.import_take", text="", icon="IMPORT")
        buttons.operator("facecap.remove_take", text="", icon="REMOVE")


class FACECAP_PT_take(PerformerPanel):
    bl_label = "Selected Take"
    bl_parent_id = "FACECAP_PT_takes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        entry = active_item(performer.takes, performer.active_take)
        if entry is None:
            paragraph(layout, "Record or import a take first.")
            return
        for warning in entry.warnings.splitlines():
            paragraph(layout, warning, "ERROR")
        for name in ("path", "rate", "timecode_base", "subject"):
            layout.prop(entry, name)
        corrections(layout, entry)
        layout.operator("facecap.export_take", icon="EXPORT")


class FACECAP_PT_recording(PerformerPanel):
    bl_label = "Recording Options"
    bl_parent_id = "FACECAP_PT_takes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        scene = scene_of(performer)
        for name in ("countdown", "stop_after", "takes_folder"):
            layout.prop(settings_of(scene), name)
        paragraph(layout, f"Takes go to {takes_folder(scene)}")


class FACECAP_PT_bake(PerformerPanel):
    bl_label = "5. Bake and Export"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        big_button(layout, "facecap.bake", "KEYTYPE_KEYFRAME_VEC")
        row = layout.row(align=True)
        for label, kind in (("FBX", "FBX"), ("glTF", "GLB"), ("BVH", "BVH")):
            row.operator("facecap.export", text=label, icon="EXPORT").format = kind


class FACECAP_PT_bake_options(PerformerPanel):
    bl_label = "Bake Options"
    bl_parent_id = "FACECAP_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        for name in ("start_frame", "bake_calibration", "tolerance", "use_media"):
            layout.prop(performer, name)


CLASSES = (
    FACECAP_UL_takes,
    FACECAP_PT_takes,
    FACECAP_PT_take,
    FACECAP_PT_recording,
    FACECAP_PT_bake,
    FACECAP_PT_bake_options,
)
