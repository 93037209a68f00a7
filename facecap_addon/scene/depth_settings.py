"""The face model and the takes that a performer has chosen for the depth tracker."""

from dataclasses import replace
from typing import Any

from ..core.errors import FaceCapError
from ..sources.base import SourceSettings
from .performers import blender_path
from .properties import FaceCapPerformer as Performer
from .takes import file_of


def depth_options(performer: Performer) -> dict[str, Any]:
    chosen = [entry for entry in performer.takes if entry.is_prior]
    for entry in chosen:
        if not file_of(entry).exists():
            remedy = "Find it or unpack it, or clear it under Device Options > Depth Tracker"
            raise FaceCapError(f"The depth tracker learns from {entry.name}, which has no file. {remedy}")
    folder = performer.source.face_model
    return {"face_model": folder and str(blender_path(folder)), "prior": tuple(str(file_of(one)) for one in chosen)}


def with_depth_settings(settings: SourceSettings, performer: Performer) -> SourceSettings:
    if settings.tracker != "depth":
        return settings
    return replace(settings, keep_depth=performer.source.keep_depth, **depth_options(performer))
