"""Each device's own channels, and what they mean in the common language."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from .channels import FULL_GAZE, SIDES, WEIGHTS, opposite, sided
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

_FACS_MEANINGS = {
    1: ("browInnerUp",),
    2: sided("browOuterUp"),
    4: sided("browDown"),
    5: sided("eyeWide"),
    6: sided("cheekSquint"),
    7: sided("eyeSquint"),
    9: sided("noseSneer"),
    10: sided("mouthUpperUp"),
    12: sided("mouthSmile"),
    14: sided("mouthDimple"),
    15: sided("mouthFrown"),
    17: ("mouthShrugLower",),
    20: sided("mouthStretch"),
    23: sided("mouthPress"),
    25: sided("mouthLowerDown"),
    26: ("jawOpen",),
    45: sided("eyeBlink"),
}
FACS = {f"AU{number:02}": Unit(full(*channels)) for number, channels in _FACS_MEANINGS.items()}

LOOKS = {
    "Left": full("eyeLookOutLeft", "eyeLookInRight"),
    "Right": full("eyeLookInLeft", "eyeLookOutRight"),
    "Up": full(*sided("eyeLookUp")),
    "Down": full(*sided("eyeLookDown")),
}

_AUDIO2FACE_PAIRS = {
    "browLower": "browDown",
    "innerBrowRaiser": "browInnerUp",
    "outerBrowRaiser": "browOuterUp",
    "eyesClose": "eyeBlink",
    "eyesUpperLidRaiser": "eyeWide",
    "squint": "eyeSquint",
    "cheekRaiser": "cheekSquint",
    "noseWrinkler": "noseSneer",
    "dimpler": "mouthDimple",
    "lipCornerPuller": "mouthSmile",
    "lipCornerDepressor": "mouthFrown",
    "lipStretcher": "mouthStretch",
    "upperLipRaiser": "mouthUpperUp",
    "lowerLipDepressor": "mouthLowerDown",
    "jawSlide": "jaw",
    "mouthSlide": "mouth",
}
AUDIO2FACE = {  # Its cheekPuffL and cheekPuffR are common channels already.
    **{own + side: Unit(full(common + side)) for own, common in _AUDIO2FACE_PAIRS.items() for side in SIDES},
    **{f"eyesLook{direction}": Unit(meaning) for direction, meaning in LOOKS.items()},
    "jawDrop": Unit(full("jawOpen")),
    "jawDropLipTowards": Unit(full("jawOpen", "mouthClose")),
    "jawThrust": Unit(full("jawForward")),
    "chinRaiser": Unit(full("mouthShrugLower")),
    "lipPressor": Unit(full(*sided("mouthPress"))),
    "lipSuck": Unit(full("mouthRollLower", "mouthRollUpper")),
    "pucker": Unit(full("mouthPucker")),
    "funneler": Unit(full("mouthFunnel")),
}

VRM = {
    "aa": Unit(full("jawOpen")),
    "ih": Unit({**full(*sided("mouthStretch")), "jawOpen": 0.15}),
    "ou": Unit(full("mouthPucker")),
    "ee": Unit(dict.fromkeys((*sided("mouthStretch"), "jawOpen"), 0.5)),
    "oh": Unit({"mouthFunnel": 1, "jawOpen": 0.5}),
    "blink": Unit(full(*sided("eyeBlink"))),
    **{f"blink{side}": Unit(full(f"eyeBlink{side}")) for side in SIDES},
    **{f"look{direction}": Unit(meaning) for direction, meaning in LOOKS.items()},
    "happy": Unit(full(*sided("mouthSmile", "cheekSquint"))),
    "relaxed": Unit(dict.fromkeys(sided("mouthSmile"), 0.5)),
    "angry": Unit(full(*sided("browDown"))),
    "sad": Unit(full("browInnerUp", *sided("mouthFrown"))),
    "surprised": Unit(full(*sided("eyeWide", "browOuterUp"))),
}


def _eye_angle(positive: str, negative: str, *, sideways: bool = False) -> Unit:
    return Unit({positive: 1 / FULL_GAZE}, {negative: 1 / FULL_GAZE}, sideways=sideways)


EYE_ANGLES = {
    "eyeYawLeft": _eye_angle("eyeLookOutLeft", "eyeLookInLeft", sideways=True),
    "eyeYawRight": _eye_angle("eyeLookInRight", "eyeLookOutRight", sideways=True),
    **{f"eyePitch{side}": _eye_angle(f"eyeLookUp{side}", f"eyeLookDown{side}") for side in SIDES},
}

UNITS = KINECT_V2 | KINECT_V1 | FACS | AUDIO2FACE | VRM | EYE_ANGLES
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
