"""How the body's meshes follow the bones. Paired meshes are weighted on the left."""

import numpy as np

from ..character import Weights
from ..geometry import Floats, length, smoothstep, unit
from .skeleton import ANKLE, BALL, ELBOW, FINGERS, HIP, KNEE, PHALANGES, SHOULDER, WRIST


def torso(points: Floats) -> Weights:
    x, _, z = points.T
    weights = _handed_on("Hips", {"Spine": smoothstep(-420, -350, z), "Chest": smoothstep(-350, -250, z)})
    shoulder = smoothstep(35, 105, np.abs(x)) * smoothstep(-270, -190, z)
    shares = {"Chest": 1 - shoulder, "LeftShoulder": shoulder * (x > 0), "RightShoulder": shoulder * (x < 0)}
    return weights | {bone: share * weights["Chest"] for bone, share in shares.items()}


def arm(points: Floats) -> Weights:
    x = points[:, 0]
    joints = {
        "LeftUpperArm": _past(x, SHOULDER[0] - 22, 30),
        "LeftLowerArm": _past(x, ELBOW[0], 26),
        "LeftHand": _past(x, WRIST[0] + 4, 14),
    }
    return _handed_on("LeftShoulder", joints)


def finger(name: str, points: Floats) -> Weights:
    joints = FINGERS[name]
    along = (points - joints[0]) @ unit(joints[-1] - joints[0])
    starts = zip(PHALANGES, length(joints - joints[0]), strict=False)
    return _handed_on("LeftHand", {f"Left{name}{phalanx}": _past(along, start, 6) for phalanx, start in starts})


def leg(points: Floats) -> Weights:
    x, y, z = points.T
    # The seam stays with the hips, or the two halves of the trousers would part.
    off_seam = np.maximum(smoothstep(0, 36, x), smoothstep(-560, -630, z))
    seat = smoothstep(-30, 70, y)
    joints = {
        "LeftUpperLeg": _past(-z, -HIP[2] - 8 + 28 * seat, 70) * off_seam,
        "LeftLowerLeg": _past(-z, -KNEE[2], 38),
        "LeftFoot": _past(-z, -ANKLE[2] - 16, 18),
        "LeftToes": _past(-y, -BALL[1], 18),
    }
    return _handed_on("Hips", joints)


def _past(position: Floats, joint: float, blend: float) -> Floats:
    return smoothstep(joint - blend, joint + blend, position)


def _handed_on(root: str, shares: Weights) -> Weights:
    """Each bone of a chain takes its share of what reached the bone before it, so the weights add up to 1."""
    reached = np.cumprod([np.ones_like(next(iter(shares.values()))), *shares.values()], axis=0)
    return dict(zip([root, *shares], -np.diff(reached, axis=0, append=0), strict=True))
