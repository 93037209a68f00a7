"""Each device's own channels, and what they mean in the common language."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from .channels import SIDES, WEIGHTS, opposite, sided
from .streams import Floats, Stream

Meaning = Mapping[str, float]
"""Common channels, and how much of each."""


@dataclass(frozen=True)
class Unit:
    positive: Meaning
    negative: Meaning = field(default_factory=dict)
    """What values below rest mean. Empty for a unit that has no sign."""
    least_span: float = 0.35
    """The smallest movement that calibration may take for full strength."""
    sideways: bool = False
    """Its sign tells left from right."""


def full(*channels: str) -> Meaning:
    return dict.fromkeys(channels, 1.0)


def _brow(side: str) -> Unit:
    return Unit(full(f"browDown{side}"), full(f"browOuterUp{side}", f"browInnerUp{side}"))


KINECT_V2 = {  # In the SDK's order.
    "JawOpen": Unit(full("jawOpen"), least_span=0.15),
    "LipPucker": Unit(full("mouthPucker")),
    "JawSlideRight": Unit(full("jawRight"), full("jawLeft"), sideways=True),
    "LipStretcherRight": Unit(full("mouthStretchRight")),
    "LipStretcherLeft": Unit(full("mouthStretchLeft")),
    **{f"LipCornerPuller{side}": Unit(full(f"mouthSmile{side}")) for side in SIDES},
    **{f"LipCornerDepressor{side}": Unit(full(f"mouthFrown{side}")) for side in SIDES},
    **{f"{side}cheekPuff": Unit(full(f"cheekPuff{side}")) for side in SIDES},
    **{f"{side}eyeClosed": Unit(full(f"eyeBlink{side}")) for side in SIDES},
    "RighteyebrowLowerer": _brow("Right"),
    "LefteyebrowLowerer": _brow("Left"),
    **{f"LowerlipDepressor{side}": Unit(full(f"mouthLowerDown{side}")) for side in SIDES},
}

KINECT_V1 = {
    "LipRaiser": Unit(full(*sided("mouthUpperUp")), full(*sided("mouthPress"))),
    "JawLower": Unit(full("jawOpen"), least_span=0.15),
    "LipStretcher": Unit(full(*sided("mouthStretch")), full("mouthPucker")),
    "BrowLower": Unit(full(*sided("browDown")), full("browInnerUp")),
    "LipCornerDepressor": Unit(full(*sided("mouthFrown")), full(*sided("mouthSmile"))),
    "BrowRaiser": Unit(full(*sided("browOuterUp")), dict.fromkeys(sided("browDown"), 0.5)),
}

VOCABULARIES = (KINECT_V2, KINECT_V1)

UNITS = {name: unit for vocabulary in VOCABULARIES for name, unit in vocabulary.items()}
"""Every native channel by its exact name. No two vocabularies share one."""


def unit_of(channel: str) -> Unit:
    return UNITS.get(channel) or Unit(full(channel))


def is_signed(channel: str) -> bool:
    return bool(unit_of(channel).negative)


@lru_cache(maxsize=32)
def _mirror_layout(channels: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
    names = tuple(opposite(name) if opposite(name) in UNITS or name in WEIGHTS else name for name in channels)
    return names, np.array([-1 if unit_of(name).sideways else 1 for name in channels], np.float32)


def mirrored(face: Stream) -> Stream:
    """The same expressions with left and right exchanged."""
    channels, signs = _mirror_layout(face.channels)
    return replace(face, channels=channels, values=face.values * signs)
