"""Shows the selected take at the current frame, without baking it."""

from ..core.errors import FaceCapError
from . import live, revision, stills
from .performers import PerformerKey, find_performer, key_of, scene_of
from .properties import FaceCapPerformer as Performer
from .takes import require_take
from .tracks import Placed, place

previewed: PerformerKey | None = None
_cache: tuple[tuple[int, int], Placed] | None = None


def start(performer: Performer) -> None:
    global previewed
    _show(performer)
    previewed = key_of(performer)


def stop() -> None:
    global previewed, _cache
    previewed = _cache = None
    stills.preview.restore()


def follow_frame() -> None:
    if previewed is None:
        return
    performer = find_performer(previewed)
    if performer is None or live.session_of(performer):
        stop()
        return
    try:
        _show(performer)
    except FaceCapError:
        stop()


def _show(performer: Performer) -> None:
    global _cache
    state = revision.current(), performer.active_take
    if _cache is None or _cache[0] != state:
        stills.preview.restore()
        _cache = state, place(performer, require_take(performer))
    placed = _cache[1]
    index = min(max(scene_of(performer).frame_current, placed.first_frame), placed.last_frame) - placed.first_frame
    stills.preview.show(performer, placed.performance.rows(slice(index, index + 1)))
