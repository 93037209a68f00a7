"""The depth tracker's settings, for the Kinect and for RGB-D folders."""

from bpy.types import UILayout

from ..scene import live
from ..scene.properties import FaceCapPerformer as Performer
from .footage_operators import shows_missing_parts
from .widgets import Subpanel, paragraph


class FACECAP_PT_depth(Subpanel):
    bl_label = "Depth Tracker"
    bl_parent_id = "FACECAP_PT_source"

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        source = performer.source
        settings = layout.column()
        settings.enabled = live.session_of(performer) is None
        settings.prop(source, "face_model")
        if source.kind == "kinect" and source.tracker == "depth":
            settings.prop(source, "keep_depth")
        if performer.takes:
            paragraph(settings, "Learn likely expressions from:")
            takes = settings.column(align=True)
            takes.use_property_split = False
            for entry in performer.takes:
                takes.prop(entry, "is_prior", text=entry.name, translate=False)
        if performer.calibration.identity:
            paragraph(layout, "This performer's face is known. Reset Calibration forgets it.", "USER")
        if shows_missing_parts(layout):
            paragraph(layout, "Depth works without that, but gives no gaze.")


CLASSES = (FACECAP_PT_depth,)
