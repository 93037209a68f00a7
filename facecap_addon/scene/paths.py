"""Keeps the settings' relative paths true when the .blend moves. Blender does that only for its own."""

from contextlib import suppress
from pathlib import Path

import bpy

from .properties import settings_of


def rebase_settings(old_blend: str, new_blend: str) -> None:
    """The takes folder is left out: it is meant to follow the .blend."""
    old, new = Path(old_blend).parent, Path(new_blend).parent
    if old == new or not old_blend:
        return
    for performer in (performer for scene in bpy.data.scenes for performer in settings_of(scene).performers):
        sources = [(own, name) for own in (performer.source, performer.body_source) for name in ("path", "face_model")]
        for holder, name in (*sources, (performer.autorig, "library")):
            if (path := getattr(holder, name)).startswith("//") and new_blend:
                path = str(Path(bpy.path.abspath(path, start=str(old))).resolve())
                with suppress(ValueError):  # On another drive there is no relative path.
                    path = bpy.path.relpath(path, start=str(new))
                setattr(holder, name, path)
