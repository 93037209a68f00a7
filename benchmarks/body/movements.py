"""The movements of the standard test, by name."""

from collections.abc import Callable
from pathlib import Path

from . import optical, scripted
from .truth import Truth

SCRIPTED: dict[str, Callable[[], Truth]] = {
    "T-pose": scripted.t_pose,
    "full turn": scripted.full_turn,
    "head shake": scripted.head_shake,
    "stretches": scripted.stretches,
    "punches": scripted.punches,
    "side kicks": scripted.side_kicks,
    "soccer kicks": scripted.soccer_kicks,
}
OPTICAL: dict[str, Callable[[Path], Truth]] = {
    "walking": optical.walking,
    "jumps": optical.jumps,
    "jumps, turned": optical.jumps_turned_away,
    "front kicks": optical.front_kicks,
}
"""Each takes the folder of the clips."""
NAMES = (*SCRIPTED, *OPTICAL)


def movement(name: str, clips: Path) -> Truth:
    return SCRIPTED[name]() if name in SCRIPTED else OPTICAL[name](clips)
