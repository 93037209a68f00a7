"""The scripting interface, described in docs/scripting.md. What is named here keeps working in every later release.

The names that need Blender load it on first use, so the rest also work in a plain Python.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .capture.tracking import track
from .core.errors import FaceCapError
from .formats.convert import convert_take
from .formats.info import take_info
from .formats.performances import add_action
from .sources.camera.installation import install_face_model

if TYPE_CHECKING:
    from .scene.auto_map import auto_map
    from .scene.bake import bake
    from .scene.export import export
    from .scene.face_rig.generate import auto_rig
    from .scene.live import capture_t_pose, connect, disconnect, status, tick, train
    from .scene.mappings import load_mapping, save_mapping
    from .scene.mesh_takes import solve_mesh
    from .scene.performers import active_performer, add_performer, save_calibration
    from .scene.profiles import load_calibration
    from .scene.recording import start_recording, stop_recording
    from .scene.rig_files import open_rig
    from .scene.sample import add_sample_character
    from .scene.take_files import pack_take
    from .scene.takes import add_take, pair_takes
    from .scene.teaching import add_example, capture_pose

__all__ = [
    "FaceCapError",
    "active_performer",
    "add_action",
    "add_example",
    "add_performer",
    "add_sample_character",
    "add_take",
    "auto_map",
    "auto_rig",
    "bake",
    "capture_pose",
    "capture_t_pose",
    "connect",
    "convert_take",
    "disconnect",
    "export",
    "install_face_model",
    "load_calibration",
    "load_mapping",
    "open_rig",
    "pack_take",
    "pair_takes",
    "save_calibration",
    "save_mapping",
    "solve_mesh",
    "start_recording",
    "status",
    "stop_recording",
    "take_info",
    "tick",
    "track",
    "train",
]

_IN_SCENE = {
    "auto_map": ("auto_map",),
    "bake": ("bake",),
    "export": ("export",),
    "face_rig.generate": ("auto_rig",),
    "live": ("capture_t_pose", "connect", "disconnect", "status", "tick", "train"),
    "mappings": ("load_mapping", "save_mapping"),
    "mesh_takes": ("solve_mesh",),
    "performers": ("active_performer", "add_performer", "save_calibration"),
    "profiles": ("load_calibration",),
    "recording": ("start_recording", "stop_recording"),
    "rig_files": ("open_rig",),
    "sample": ("add_sample_character",),
    "take_files": ("pack_take",),
    "takes": ("add_take", "pair_takes"),
    "teaching": ("add_example", "capture_pose"),
}
_HOMES = {name: module for module, names in _IN_SCENE.items() for name in names}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(name)
    try:
        import_module("bpy")
    except ImportError as error:
        raise FaceCapError(f"Blender's module does not load ({error}). Run `facecap doctor` for the remedy") from error
    import_module(f"{__package__}.scene.registration").register_for_script()
    return getattr(import_module(f"{__package__}.scene.{_HOMES[name]}"), name)
