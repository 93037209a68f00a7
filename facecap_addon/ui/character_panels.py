"""Step 1: the character and its mapping."""

from typing import Any

from bpy.types import Context, UILayout

from ..scene import live
from ..scene.performers import active_item, active_performer
from ..scene.properties import FaceCapPerformer as Performer
from ..scene.properties import settings_of
from .widgets import PerformerPanel, SidebarPanel, SimpleList, big_button, list_with_buttons, paragraph


class FACECAP_UL_performers(SimpleList):
    def draw_entry(self, layout: UILayout, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="LINKED" if live.session_of(item) else "USER")


class FACECAP_PT_character(SidebarPanel):
    bl_label = "1. Character"

    def draw(self, context: Context) -> None:
        layout, performer = self.layout, active_performer()
        assert layout
        settings = settings_of(context.scene)
        if len(settings.performers) > 1:
            buttons = list_with_buttons(layout, "FACECAP_UL_performers", settings, "performers", "active_performer", 2)
            buttons.operator("facecap.add_performer", text="", icon="ADD")
            buttons.operator("facecap.remove_performer", text="", icon="REMOVE")
        if performer is None or not performer.character:
            paragraph(layout, "Select your character, or start with ours.")
            big_button(layout, "facecap.use_selected", "RESTRICT_SELECT_OFF")
            big_button(layout, "facecap.add_sample", "MONKEY")
            return
        row = layout.row(align=True)
        row.prop(performer, "character", text="")
        row.operator("facecap.use_selected", text="", icon="RESTRICT_SELECT_OFF")
        row.operator("facecap.add_sample", text="", icon="MONKEY")
        row.operator("facecap.add_performer", text="", icon="COMMUNITY")
        if not performer.character.users_scene:
            paragraph(layout, "This character was deleted. Undo, or choose another.", "ERROR")
        row = layout.row()
        row.operator("facecap.auto_map", icon="SHADERFX")
        row.prop(performer, "mirror")


class FACECAP_UL_rows(SimpleList):
    def draw_entry(self, layout: UILayout, item: Any) -> None:
        row = layout.row(align=True)
        row.prop(item, "enabled", text="")
        names = row.row()
        names.active = item.enabled
        names.label(text=item.channel, translate=False)
        names.label(text=item.target or "(no key)", translate=False)


class FACECAP_PT_mapping(PerformerPanel):
    bl_label = "Mapping"
    bl_parent_id = "FACECAP_PT_character"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        buttons = list_with_buttons(layout, "FACECAP_UL_rows", performer, "rows", "active_row", 6)
        buttons.operator("facecap.add_row", text="", icon="ADD")
        buttons.operator("facecap.remove_row", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("facecap.load_mapping", text="", icon="FILEBROWSER")
        buttons.operator("facecap.save_mapping", text="", icon="FILE_TICK")
        if row := active_item(performer.rows, performer.active_row):
            for names in (("channel", "target", "object"), ("input_min", "input_max", "gain"), ("invert", "clamp")):
                column = layout.column(align=True)
                for name in names:
                    column.prop(row, name)
        if performer.report:
            paragraph(layout.box(), performer.report, "INFO")


class FACECAP_PT_joints(PerformerPanel):
    bl_label = "Head and Neck"
    bl_parent_id = "FACECAP_PT_character"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        for label, joint in (("Head", performer.head), ("Neck", performer.neck)):
            column = layout.column(align=True)
            column.prop(joint, "object", text=label)
            if joint.object and joint.object.type == "ARMATURE":
                column.prop_search(joint, "bone", joint.object.data, "bones")
        layout.prop(performer, "neck_share")


CLASSES = (FACECAP_UL_performers, FACECAP_UL_rows, FACECAP_PT_character, FACECAP_PT_mapping, FACECAP_PT_joints)
