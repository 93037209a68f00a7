"""Mappings in Blender's preset menu. They are ordinary mapping files, never scripts."""

from pathlib import Path

import bpy
from bl_ui.utils import PresetPanel
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Panel

from ..core.errors import about_file
from ..core.files import safe_stem
from ..scene.mappings import save_mapping
from .base import PerformerOperator

_SUBFOLDER = "facecap/mapping"


class FACECAP_PT_presets(PresetPanel, Panel):
    bl_label = "Mapping Presets"
    preset_subdir = _SUBFOLDER
    preset_extensions = {".json"}
    preset_operator = "facecap.load_mapping"
    preset_add_operator = "facecap.add_preset"


class FACECAP_OT_add_preset(PerformerOperator):
    bl_idname = "facecap.add_preset"
    bl_label = "Add or Remove Preset"
    bl_description = "Keep this mapping for other files and characters, or remove a preset"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name", options={"SKIP_SAVE"})
    remove_name: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def act(self, context: Context) -> None:
        folder = Path(bpy.utils.user_resource("SCRIPTS", path=f"presets/{_SUBFOLDER}", create=True))
        if not self.remove_name:
            save_mapping(self.performer, folder / f"{safe_stem(self.name)}.json")
            return
        for path in folder.glob("*.json"):
            if self.name in (path.stem, bpy.path.display_name(path.name, title_case=False)):
                with about_file(path):
                    path.unlink()


CLASSES = (FACECAP_PT_presets, FACECAP_OT_add_preset)
