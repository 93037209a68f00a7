"""Where the figure's joints are, and the bones between them. Paired joints are described on the left."""

from collections.abc import Mapping

import numpy as np

from ..cartoon.assembly import CARTOON
from ..character import Bone
from ..geometry import MIRROR, Floats, scaled, unit, xyz

FLOOR = -1170.0
SCALE = 1.2

SHOULDER, ELBOW, WRIST = xyz(110, 12, -173), xyz(305, 12, -173), xyz(480, 12, -173)
HIP, KNEE, ANKLE = xyz(57, 12, -515), xyz(57, 12, -812), xyz(57, 12, FLOOR + 62)
BALL = xyz(57, -72, FLOOR + 18)

# Each chain maps a bone to where it starts.
SPINE = {"Hips": xyz(0, 12, HIP[2]), "Spine": xyz(0, 12, -420), "Chest": xyz(0, 12, -300)}
NECK = {"Neck": CARTOON.bones["neck"].head, "Head": CARTOON.bones["head"].head}
ARM = {"Shoulder": xyz(22, 12, SHOULDER[2]), "UpperArm": SHOULDER, "LowerArm": ELBOW, "Hand": WRIST}
LEG = {"UpperLeg": HIP, "LowerLeg": KNEE, "Foot": ANKLE, "Toes": BALL}
PHALANGES = ("Proximal", "Intermediate", "Distal")


def _finger(knuckle: Floats, direction: Floats, reach: float) -> Floats:
    return WRIST + knuckle + scaled(unit(direction), reach * np.array([0, 0.42, 0.72, 1]))


# Three joints and the tip.
FINGERS = {
    "Thumb": _finger(xyz(18, -12, -4), xyz(1, -1, -0.2), 66),
    "Index": _finger(xyz(65, -22, 0), xyz(1, -0.09, 0), 59),
    "Middle": _finger(xyz(67, -7, 1), xyz(1, 0, 0), 65),
    "Ring": _finger(xyz(65, 8, 0), xyz(1, 0.08, 0), 60),
    "Little": _finger(xyz(61, 22, -1), xyz(1, 0.18, 0), 48),
}


def to_meters(points: Floats) -> Floats:
    """Modeling space to the scene's: meters, with the figure standing on the ground and its hips above the origin."""
    return (points - xyz(0, HIP[1], FLOOR)) * SCALE / 1000


def bones() -> dict[str, Bone]:
    """Parents come first."""
    left = _chain(ARM, WRIST + xyz(65, 0, 0), "Chest", "Left") | _chain(LEG, BALL + xyz(0, -50, 0), "Hips", "Left")
    for finger, joints in FINGERS.items():
        left |= _chain(dict(zip(PHALANGES, joints[:-1], strict=True)), joints[-1], "LeftHand", f"Left{finger}")
    right = {
        on_the_right(name): Bone(head * MIRROR, tail * MIRROR, parent and on_the_right(parent))
        for name, (head, tail, parent) in left.items()
    }
    eyes = {name: CARTOON.bones[name]._replace(parent="Head") for name in ("eye.L", "eye.R")}
    return _chain(SPINE | NECK, CARTOON.bones["head"].tail, None) | eyes | left | right


def on_the_right(bone: str) -> str:
    return bone.replace("Left", "Right")


def _chain(starts: Mapping[str, Floats], end: Floats, parent: str | None, prefix: str = "") -> dict[str, Bone]:
    names, joints = [prefix + name for name in starts], [*starts.values(), end]
    return dict(zip(names, map(Bone, joints, joints[1:], [parent, *names]), strict=True))
