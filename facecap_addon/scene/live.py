"""The connected performers, and the tick that moves them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy

from ..capture.connection import Connection
from ..core.errors import FaceCapError
from ..core.status import Status
from ..pipeline.training import POSES
from . import recovery, stills
from .performers import PerformerKey, find_performer, key_of, scene_of, source_settings
from .prompts import Prompts
from .properties import FaceCapPerformer as Performer
from .session import Session

DISCONNECTED = Status("disconnected", "Not connected")

sessions: dict[PerformerKey, Session] = {}
_endings: dict[PerformerKey, Status] = {}
"""Why a connection ended badly. Shown until the next attempt."""
_suspensions = 0


def session_of(performer: Performer) -> Session | None:
    return sessions.get(key_of(performer))


def require_session(performer: Performer) -> Session:
    if session := session_of(performer):
        return session
    raise FaceCapError("Connect a source first")


def prompts_of(performer: Performer) -> Prompts:
    """For asking something new, which clears the last attempt's problem."""
    session = require_session(performer)
    session.problem = None
    return session.prompts


def sharing(connection: Connection) -> list[Session]:
    return [session for session in sessions.values() if session.connection is connection]


def status(performer: Performer) -> Status:
    """What the performer's source is doing, or why it stopped."""
    session = session_of(performer)
    return session.status if session else _endings.get(key_of(performer), DISCONNECTED)


def connect(performer: Performer) -> None:
    """Start the performer's source. The character follows it on each `tick()`."""
    if session_of(performer):
        return
    _endings.pop(key_of(performer), None)
    if not sessions:
        recovery.start_clock()
    stills.preview.restore()
    settings = source_settings(performer)
    same = (session.connection for session in sessions.values() if session.connection.settings == settings)
    sessions[key_of(performer)] = Session(performer, next(same, None) or Connection(settings))


def disconnect(performer: Performer) -> None:
    """Finish any take, stop the source and restore the pose."""
    _end(key_of(performer))


def disconnect_all() -> None:
    for key in list(sessions):
        _end(key)
    stills.preview.restore()
    _endings.clear()


def _end(key: PerformerKey) -> None:
    session = sessions.pop(key, None)
    if session is None:
        return
    if sharing(session.connection):
        if session.recording:
            session.connection.finish_recording(session.recording)
    else:
        session.connection.close()
    session.restore()
    session.collect_take()
    if ending := session.connection.status if session.connection.status.fatal else session.problem:
        _endings[key] = ending
    if performer := find_performer(key):
        # The pose from before is stale for whatever is keyed, if the frame has changed since.
        scene = scene_of(performer)
        scene.frame_set(scene.frame_current)


def tick() -> bool:
    """Show each performer's newest sample. True if a character changed."""
    changed = False
    arrivals = {connection: connection.poll() for connection in {s.connection for s in sessions.values()}}
    for key, session in list(sessions.items()):
        performer = find_performer(key)
        if performer is None or session.connection.status.fatal:
            _end(key)
            changed = True
            continue
        streams = arrivals[session.connection]
        if session.subject is None:
            taken = {other.subject for other in sharing(session.connection)} - {""}
            session.subject = next((stream.subject for stream in streams if stream.subject not in taken), None)
        if not bpy.app.is_job_running("RENDER"):
            changed |= session.update(performer, [stream for stream in streams if stream.subject == session.subject])
        session.collect_take()
    if sessions and recovery.is_due() and not any(session.prompt for session in sessions.values()):
        recovery.save_copy()
    return changed


def is_suspended() -> bool:
    return _suspensions > 0


def show_again() -> None:
    """Win against keys that a change of frame has just applied."""
    for key, session in sessions.items():
        if performer := find_performer(key):
            session.show(performer)


def restore_poses() -> None:
    """Until the next tick."""
    stills.preview.restore()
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
    prompts_of(performer).train(poses)
