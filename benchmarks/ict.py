"""The ICT face model as a ground truth: heads of many identities that take ARKit's weights."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from facecap_addon.core import rotations
from facecap_addon.core.channels import ARKIT, FULL_GAZE, SIDES
from facecap_addon.core.streams import Floats, Indices

from .harness import DATA

_FOLDER = DATA / "ict-facekit"
_TO_OUR_AXES = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32) / 100


@dataclass(frozen=True, eq=False)
class Head:
    neutral: Floats
    """(vertices, 3), meters, Blender's axes."""
    shapes: Floats
    """(ARKIT, vertices, 3): each weight's offsets. tongueOut has none, and eyeLook moves only the lids."""
    triangles: Indices
    """(triangles, 3)."""
    regions: dict[str, slice]
    """Vertices by the model's own names, such as `face`, `teeth` and `eyeball_L`."""
    landmarks: Indices
    """(68,) vertices in Multi-PIE order, which starts on the character's right."""

    def posed(self, weights: Floats) -> Floats:
        """(vertices, 3) for (ARKIT,) weights, with the eyeballs turned to follow the gaze."""
        vertices = self.neutral + np.tensordot(weights.astype(np.float32), self.shapes, 1)
        weight = dict(zip(ARKIT, weights.tolist(), strict=True))
        for side, outward in zip(SIDES, (1, -1), strict=True):
            yaw = outward * (weight[f"eyeLookOut{side}"] - weight[f"eyeLookIn{side}"])
            pitch = weight[f"eyeLookUp{side}"] - weight[f"eyeLookDown{side}"]
            turn = rotations.to_matrix(rotations.from_angles(FULL_GAZE * np.array([yaw, pitch, 0])))
            ball, center = self.regions[f"eyeball_{side[0]}"], self.eye_center(side)
            vertices[ball] = (self.neutral[ball] - center) @ turn.T + center
        return vertices

    def eye_center(self, side: str) -> Floats:
        """(3,). The cornea bulges, so the depth is counted from the back of the ball."""
        ball = self.neutral[self.regions[f"sclera_{side[0]}"]]
        low, high = ball.min(axis=0), ball.max(axis=0)
        return np.array([(low[0] + high[0]) / 2, high[1] - (high[0] - low[0]) / 2, (low[2] + high[2]) / 2])


@cache
def mean_head() -> Head:
    base, expressions = np.load(_FOLDER / "base.npz"), np.load(_FOLDER / "expressions.npz")
    shapes = np.zeros((len(ARKIT), *base["neutral"].shape), np.float32)
    for own, offsets in zip(expressions["names"].tolist(), expressions["deltas"], strict=True):
        name = own.replace("_L", "Left").replace("_R", "Right")
        # ARKit has one weight for both halves of browInnerUp and of cheekPuff.
        shapes[ARKIT.index(name if name in ARKIT else own[:-2])] += offsets @ _TO_OUR_AXES
    ranges = zip(base["region_names"].tolist(), base["region_vertex_ranges"].tolist(), strict=True)
    regions = {name: slice(*bounds) for name, bounds in ranges}
    return Head(base["neutral"] @ _TO_OUR_AXES, shapes, base["triangles"], regions, base["landmarks68"])


def identity_modes() -> Floats:
    """(100, vertices, 3), each at one standard deviation."""
    return np.load(_FOLDER / "identity.npz")["deltas"].astype(np.float32) @ _TO_OUR_AXES


def identity(seed: int) -> Head:
    """A random person, the same for the same seed."""
    modes = identity_modes()
    amounts = np.random.default_rng(seed).standard_normal(len(modes), np.float32)
    return replace(mean_head(), neutral=mean_head().neutral + np.tensordot(amounts, modes, 1))


def playable(weights: Floats) -> Floats:
    """(..., ARKIT) as the model can show them: no tongue, and lips that close no further than the jaw opens."""
    weights = np.clip(weights, 0, 1)
    close, jaw = ARKIT.index("mouthClose"), ARKIT.index("jawOpen")
    weights[..., close] = np.minimum(weights[..., close], weights[..., jaw])
    weights[..., ARKIT.index("tongueOut")] = 0
    return weights
