"""Every kind of source. A new device takes one module and one line here."""

from dataclasses import dataclass
from importlib import import_module

from ..sources.base import Source, SourceSettings


@dataclass(frozen=True)
class SourceKind:
    number: int
    """Stored in .blend files: never change or reuse one."""
    label: str
    description: str
    factory: str
    """Module and class, imported only in the capture process."""
    fields: tuple[str, ...]
    """The settings that it reads."""
    needs_asserts_off: bool = False


SOURCES = {
    "kinect": SourceKind(
        1,
        "Kinect v2",
        "A Kinect v2 on this Windows computer",
        "..sources.kinect:KinectSource",
        ("vertices", "swap_sides"),
        needs_asserts_off=True,  # pykinect2 asserts a 32-bit structure size.
    ),
    "bridge": SourceKind(
        2,
        "Kinect Bridge",
        "A Kinect on another computer, which runs `facecap bridge`",
        ".bridge:BridgeSource",
        ("host", "port", "code", "swap_sides"),
    ),
    "replay": SourceKind(
        3, "Replay", "A take, played as if it were live", "..sources.replay:ReplaySource", ("path", "loop")
    ),
}


def open_source(settings: SourceSettings) -> Source:
    module, name = SOURCES[settings.name].factory.split(":")
    return getattr(import_module(module, __package__), name)(settings)
