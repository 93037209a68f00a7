"""What the panels are built from."""

import dataclasses
from textwrap import wrap
from typing import Any

import bpy
from bpy.types import Context, Panel, UILayout, UIList

from ..core.corrections import Corrections
from ..core.status import Status
from ..scene.performers import active_performer, version_problem
from ..scene.properties import FaceCapPerformer as Performer

_PIXELS_PER_LETTER = 6.4
_MARGIN_PIXELS = 75


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "FaceCap"


class PerformerPanel(SidebarPanel):
    """Shown once there is a performer."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_performer() is not None and not version_problem(context.scene)

    def draw(self, context: Context) -> None:
        performer = active_performer()
        assert performer and self.layout
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.draw_for(self.layout, performer)

    def draw_for(self, layout: UILayout, performer: Performer) -> None:
        raise NotImplementedError


class Subpanel(PerformerPanel):
    bl_options = {"DEFAULT_CLOSED"}


class SimpleList(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, active: Any, active_name: str
    ) -> None:
        layout.use_property_split = False
        self.draw_entry(layout, item)

    def draw_entry(self, layout: UILayout, item: Any) -> None:
        raise NotImplementedError


def paragraph(layout: UILayout, text: str, icon: Any = "NONE") -> None:
    """Labels do not wrap by themselves, and a remedy is no use cut short."""
    context: Any = bpy.context
    pixels = context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(wrap(text, max(int(pixels / _PIXELS_PER_LETTER), 12))):
        column.label(text=line, icon=icon if number == 0 or icon == "NONE" else "BLANK1", translate=False)


def status_box(layout: UILayout, status: Status) -> None:
    box = layout.box()
    paragraph(box, status.message, "ERROR" if status.remedy or status.fatal else "INFO")
    if status.remedy:
        paragraph(box, status.remedy)


def corrections(layout: UILayout, owner: Any) -> None:
    fields(layout, owner.corrections, *(field.name for field in dataclasses.fields(Corrections)))


def fields(layout: UILayout, owner: Any, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(owner, name)


def big_button(layout: UILayout, operator: str, icon: Any, **options: Any) -> Any:
    row = layout.row()
    row.scale_y = 1.4
    return row.operator(operator, icon=icon, **options)


def list_with_buttons(layout: UILayout, kind: str, owner: Any, items: str, active: str, rows: int) -> UILayout:
    """Returns the column beside the list."""
    row = layout.row()
    row.template_list(kind, "", owner, items, owner, active, rows=rows)
    return row.column(align=True)
