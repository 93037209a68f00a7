"""Adding a performer's action to the auto-rig's library."""

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ..autorig import library
from ..core.errors import FaceCapError
from ..formats import performances
from ..scene import takes
from ..scene.performers import blender_path
from ..scene.properties import FaceCapPerformer as Performer
from .base import PerformerOperator


class FACECAP_OT_add_action(PerformerOperator):
    bl_idname = "facecap.add_action"
    bl_label = "Add Action"
    bl_description = "Add a performer's action to the library, from the selected take or a folder of meshes"
    bl_options = {"INTERNAL"}
    is_slow = True
    action: StringProperty(
        name="Action",
        description="The name of its shape key. It takes the place of a built-in action of that name",
        search=lambda self, context, text: list(library.built_in()),
    )
    source: EnumProperty(
        name="From",
        items=[
            ("TAKE", "Selected Take", "Recorded with Face Vertices on, and starting at rest"),
            ("FOLDER", "Mesh Folder", "An OBJ file for each frame, the first at rest"),
        ],
    )
    directory: StringProperty(name="Folder", subtype="DIR_PATH")

    @classmethod
    def obstacle_for(cls, performer: Performer) -> str:
        return "" if performer.autorig.library else "Name a .json file under Library first. It need not exist yet"

    def invoke(self, context: Context, event: Event) -> Any:
        assert context.window_manager
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in ("action", "source", "directory")[: 2 + (self.source == "FOLDER")]:
            layout.prop(self, name)

    def act(self, context: Context) -> str:
        if self.source == "TAKE":
            performance = performances.take_performance(takes.load_take(takes.require_take(self.performer)))
        elif self.directory:
            performance = performances.read_performance(blender_path(self.directory))
        else:
            raise FaceCapError("No folder is chosen. Choose one with an OBJ file for each frame")
        names = performances.add_performance(blender_path(self.performer.autorig.library), self.action, performance)
        return f"Added {', '.join(names)}. Generate the shape keys to use it"


CLASSES = (FACECAP_OT_add_action,)
