"""The connected performers, and the tick that moves them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy

from ..capture.connection import Connection, Finished
from ..capture.headless import read_recording
from ..core.clock import now
from ..core.errors import FaceCapError
from ..core.files import next_numbered
from ..core.status import Status
from ..formats import take_file
from ..formats.documents import to_json
from ..pipeline.training import POSES, Training
from . import recovery, takes
from .performers import PerformerKey, calibration_of, find_performer, key_of, scene_of, source_settings
from .properties import FaceCapPerformer as Performer
from .properties import settings_of
from .session import Session

DISCONNECTED = Status("disconnected", "Not connected")

sessions: dict[PerformerKey, Session] = {}
problems: dict[PerformerKey, Status] = {}
"""Why a connection or a take ended badly. Shown until the next attempt."""
_suspensions = 0


def session_of(performer: Performer) -> Session | None:
    return sessions.get(key_of(performer))


def _require_session(performer: Performer) -> Session:
    if session := session_of(performer):
        return session
    raise FaceCapError("Connect a source first")


def status(performer: Performer) -> Status:
    """What the performer's source is doing, or why it stopped."""
    session = session_of(performer)
    return session.status if session else problems.get(key_of(performer), DISCONNECTED)


def connect(performer: Performer) -> None:
    """Start the performer's source. The character follows it on each `tick()`."""
    if session_of(performer) is None:
        problems.pop(key_of(performer), None)
        if not sessions:
            recovery.start_clock()
        sessions[key_of(performer)] = Session(performer, Connection(source_settings(performer)))


def disconnect(performer: Performer) -> None:
    """Finish any take, stop the source and restore the pose."""
    _end(key_of(performer))


def disconnect_all() -> None:
    for key in list(sessions):
        _end(key)


def _end(key: PerformerKey) -> None:
    if session := sessions.pop(key, None):
        session.connection.close()
        session.restore()
        if session.connection.status.fatal:
            problems[key] = session.connection.status
        _collect_takes(key, session)
        if performer := find_performer(key):
            # The pose from before is stale for whatever is keyed, if the frame has changed since.
            scene = scene_of(performer)
            scene.frame_set(scene.frame_current)


def tick() -> bool:
    """Show each performer's newest sample. True if a character changed."""
    changed = False
    for key, session in list(sessions.items()):
        streams = session.connection.poll()
        performer = find_performer(key)
        if performer is None or session.connection.status.fatal:
            _end(key)
            changed = True
            continue
        if not bpy.app.is_job_running("RENDER"):
            changed |= session.update(performer, streams)
        if session.connection.finished:
            _collect_takes(key, session)
    if (
        sessions
        and recovery.is_due()
        and not any(session.recording or session.training for session in sessions.values())
    ):
        recovery.save_copy()
    return changed


def show_again() -> None:
    """Win against keys that a change of frame has just applied."""
    for key, session in sessions.items():
        if not _suspensions and (performer := find_performer(key)):
            session.show(performer)


def restore_poses() -> None:
    """Until the next tick."""
    for session in sessions.values():
        session.restore()


@contextmanager
def suspended() -> Iterator[None]:
    """Keep the live pose out of what is baked or exported."""
    global _suspensions
    restore_poses()
    _suspensions += 1
    try:
        yield
    finally:
        _suspensions -= 1


def train(performer: Performer, poses: Sequence[str] = tuple(POSES)) -> None:
    """Ask for each pose in turn over the next ticks, then store the calibration. ["NEUTRAL"] captures rest alone."""
    if unknown := set(poses) - POSES.keys():
        raise FaceCapError(f"There is no pose '{min(unknown)}'. Choose from {', '.join(POSES)}")
    _require_session(performer).training = Training(poses) if poses else None


def start_recording(performer: Performer) -> None:
    """Record a new take, with the scene's countdown and timed stop. A later `tick()` lists it when it ends."""
    session, scene = _require_session(performer), scene_of(performer)
    if session.recording:
        raise FaceCapError("A take is being recorded. Stop it first")
    settings = settings_of(scene)
    path = next_numbered(takes.takes_folder(scene).resolve(), "Take", take_file.SUFFIX)
    meta = {"performer": performer.name, "calibration": to_json(calibration_of(performer))}
    session.connection.record(path, now() + settings.countdown, settings.stop_after, meta)
    session.recording = path
    problems.pop(key_of(performer), None)


def stop_recording(performer: Performer) -> None:
    """End the take. A later `tick()` lists it."""
    session = _require_session(performer)
    if session.recording:
        session.connection.stop_recording(session.recording)


def _collect_takes(key: PerformerKey, session: Session) -> None:
    while session.connection.finished:
        session.recording = None
        if problem := _list_take(key, session.connection.finished.pop(0)):
            message, _, remedy = problem.partition(". ")
            problems.setdefault(key, Status("take_problem", message, remedy))


def _list_take(key: PerformerKey, finished: Finished) -> str:
    try:
        take = read_recording(finished.path)
    except FaceCapError as error:
        return str(error)
    if take is None:
        return finished.problem or "No take was made. It was stopped before any sample came"
    takes.list_recording(key, finished.path, take.duration)
    recovery.ask_for_copy()
    return finished.problem
