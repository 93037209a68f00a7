"""Each device's own channels, and what they mean in the common language."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .channels import SIDES, sided

Meaning = Mapping[str, float]
"""Common channels, and how much of each."""


@dataclass(frozen=True)
class Unit:
    positive: Meaning
    negative: Meaning = field(default_factory=dict)
    """What values below rest mean. Empty for a unit that has no sign."""
    least_span: float = 0.35
    """The smallest movement that calibration may take for full strength."""


def full(*channels: str) -> Meaning:
    return dict.fromkeys(channels, 1.0)


def _brow(side: str) -> Unit:
    return Unit(full(f"browDown{side}"), full(f"browOuterUp{side}", f"browInnerUp{side}"))


KINECT_V2 = {  # In the SDK's order.
    "JawOpen": Unit(full("jawOpen"), least_span=0.15),
    "LipPucker": Unit(full("mouthPucker")),
    "JawSlideRight": Unit(full("jawRight"), full("jawLeft")),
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

UNITS = KINECT_V2 | KINECT_V1
"""Every native channel by its exact name. No two vocabularies share one."""


def unit_of(channel: str) -> Unit:
    return UNITS.get(channel) or Unit(full(channel))
