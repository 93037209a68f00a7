"""Starts and stops takes."""

from dataclasses import asdict

from ..core.clock import now
from ..core.errors import FaceCapError
from ..core.files import next_numbered
from ..formats import take_file
from ..formats.documents import to_json
from . import live
from .performers import calibration_of, corrections_of, scene_of
from .properties import FaceCapPerformer as Performer
from .properties import settings_of
from .takes import takes_folder


def start_recording(*performers: Performer) -> None:
    """Record a new take for each, on one clock, with the scene's countdown and timed stop. `tick()` lists it."""
    sessions = [live.require_session(performer) for performer in performers]
    for performer, session in zip(performers, sessions, strict=True):
        if session.recording:
            raise FaceCapError("A take is being recorded. Stop it first")
        if session.subject is None and len(live.sharing(session.connection)) > 1:
            raise FaceCapError(f"No phone of its own has reached {performer.name} yet. Wait, or type its Subject")
    pressed_at, together = now(), len(performers) > 1
    for performer, session in zip(performers, sessions, strict=True):
        scene = scene_of(performer)
        settings = settings_of(scene)
        stem = f"Take_{performer.name}" if together else "Take"
        path = next_numbered(takes_folder(scene).resolve(), stem, take_file.SUFFIX)
        meta = {
            "performer": performer.name,
            "calibration": to_json(calibration_of(performer)),
            "corrections": asdict(corrections_of(performer)),
            **({"lead_in": 0} if together else {}),
        }
        session.connection.record(path, pressed_at + settings.countdown, settings.stop_after, meta, session.subject)
        session.recording, session.problem = path, None


def stop_recording(*performers: Performer) -> None:
    """End the takes. A later `tick()` lists them."""
    for session in map(live.require_session, performers):
        if session.recording:
            session.connection.stop_recording(session.recording)
