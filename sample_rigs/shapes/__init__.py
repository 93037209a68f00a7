"""The shape keys under their ARKit names. A shape is a function of rest positions, and knows nothing of meshes."""

from collections.abc import Callable

from ..geometry import MIRROR, Floats
from . import eyes, mouth

Shape = Callable[[Floats], Floats]


def _mirrored(shape: Shape) -> Shape:
    return lambda points: shape(points * MIRROR) * MIRROR


def _both_sides(left: Shape) -> Shape:
    return lambda points: left(points) + _mirrored(left)(points)


def _sided(stem: str, left: Shape) -> dict[str, Shape]:
    return {f"{stem}Left": left, f"{stem}Right": _mirrored(left)}


SKIN: dict[str, Shape] = {
    "browInnerUp": _both_sides(eyes.brow_inner_up),
    **_sided("browDown", eyes.brow_down),
    **_sided("browOuterUp", eyes.brow_outer_up),
    **_sided("eyeBlink", eyes.blink),
    **_sided("eyeSquint", eyes.squint),
    **_sided("eyeWide", eyes.wide),
    **_sided("cheekPuff", mouth.cheek_puff),
    **_sided("cheekSquint", eyes.cheek_squint),
    **_sided("noseSneer", mouth.sneer),
    "jawOpen": mouth.jaw_open,
    **_sided("jaw", mouth.jaw_left),
    "mouthClose": mouth.close,
    "mouthFunnel": mouth.funnel,
    "mouthPucker": mouth.pucker,
    **_sided("mouth", mouth.mouth_left),
    **_sided("mouthSmile", mouth.smile),
    **_sided("mouthFrown", mouth.frown),
    **_sided("mouthStretch", mouth.stretch),
    **_sided("mouthPress", mouth.press),
    **_sided("mouthUpperUp", mouth.upper_up),
    **_sided("mouthLowerDown", mouth.lower_down),
    "tongueOut": mouth.make_way_for_tongue,
}
BROWS: dict[str, Shape] = {name: shape for name, shape in SKIN.items() if name.startswith("brow")}
JAWBONE: dict[str, Shape] = {"jawOpen": mouth.bone_open, **_sided("jaw", mouth.bone_left)}
TONGUE: dict[str, Shape] = {**JAWBONE, "tongueOut": mouth.tongue_out}
