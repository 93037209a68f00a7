"""Puts FaceCap's properties and handlers into Blender, and takes them all out again."""

import atexit
from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import PointerProperty

from ..core.lazy import has_run
from . import journal, live, paths, preview, properties, revision, scrubbing, takes
from .face_rig.properties import FaceCapHead


def _before_load(*_: object) -> None:
    _before_undo()
    if has_run(live):
        live.disconnect_all()
    if has_run(takes):
        takes.forget_recordings()


def _before_save(destination: str, *_: object) -> None:
    live.restore_poses()
    takes.rebase_paths(destination, locate=True)
    paths.rebase_settings(bpy.data.filepath, destination)


def _after_load(*_: object) -> None:
    journal.look_for_unclaimed()


def _after_save(destination: str, *_: object) -> None:
    _undo_rebasing(destination)
    if destination == bpy.data.filepath:
        journal.forget(takes.listed_files())


def _undo_rebasing(destination: str, *_: object) -> None:
    # After Save Copy, the open file is still the old one.
    takes.rebase_paths(bpy.data.filepath, locate=False)
    paths.rebase_settings(destination, bpy.data.filepath)


def _before_undo(*_: object) -> None:
    """What they would restore is about to be out of date."""
    if has_run(scrubbing):
        scrubbing.stop()


def _after_undo(*_: object) -> None:
    revision.touch()
    takes.relist_recordings()
    if has_run(preview):
        preview.drop_revived_poses()


def _after_frame_change(*_: object) -> None:
    """Only playback shows the live pose here: renders and exporters also change frames, and must see the keys."""
    if not has_run(live) or live.is_suspended() or bpy.app.is_job_running("RENDER"):
        return
    scrubbing.follow_frame()
    if not live.sessions:
        return
    screen = bpy.context.screen
    if screen and screen.is_animation_playing:
        live.show_again()
    else:
        revision.touch()


_HANDLERS: dict[str, Callable[..., None]] = {
    "load_pre": _before_load,
    "load_post": _after_load,
    "save_pre": _before_save,
    "save_post": _after_save,
    "save_post_fail": _undo_rebasing,
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "frame_change_post": _after_frame_change,
}
_Scene: Any = bpy.types.Scene
_Object: Any = bpy.types.Object


def register() -> None:
    if hasattr(_Scene, "facecap"):
        return
    for cls in properties.CLASSES:
        bpy.utils.register_class(cls)
    _Scene.facecap = PointerProperty(type=properties.FaceCapSettings)
    _Object.facecap_head = PointerProperty(type=FaceCapHead)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(persistent(handler))
    journal.look_for_unclaimed()


def register_for_script() -> None:
    """For a script that has not enabled the extension. bpy 4 hangs on exit if anything stays registered."""
    if not hasattr(_Scene, "facecap"):
        register()
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    if not properties.FaceCapSettings.is_registered:  # type: ignore[attr-defined]
        return
    _before_load()
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    del _Scene.facecap, _Object.facecap_head
    for cls in reversed(properties.CLASSES):
        bpy.utils.unregister_class(cls)
