"""The common language: ARKit's 52 weights and a few channels of our own. Left is the performer's own left."""

SIDES = ("Left", "Right")


def sided(*stems: str) -> tuple[str, ...]:
    return tuple(stem + side for stem in stems for side in SIDES)


_EYE = ("eyeBlink", "eyeLookDown", "eyeLookIn", "eyeLookOut", "eyeLookUp", "eyeSquint", "eyeWide")

ARKIT = (
    *(stem + side for side in SIDES for stem in _EYE),
    *("jawForward", "jawLeft", "jawRight", "jawOpen"),
    *("mouthClose", "mouthFunnel", "mouthPucker", "mouthLeft", "mouthRight"),
    *sided("mouthSmile", "mouthFrown", "mouthDimple", "mouthStretch"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    *sided("mouthPress", "mouthLowerDown", "mouthUpperUp", "browDown"),
    *("browInnerUp", *sided("browOuterUp"), "cheekPuff"),
    *sided("cheekSquint", "noseSneer"),
    "tongueOut",
)

WHOLES = ("browInnerUp", "cheekPuff")
"""The two ARKit weights that move both sides."""
HALVES = sided(*WHOLES)
SLIDES = sided("jaw", "mouth")
"""The ARKit weights whose Left and Right are directions, not sides."""

WEIGHTS = ARKIT + HALVES

GAZE = ("eyeYawLeft", "eyePitchLeft", "eyeYawRight", "eyePitchRight")
"""Each eye's angles within the head, in radians: to the performer's left, and up."""
FULL_GAZE = 0.61
"""The angle that an eyeLook weight of 1 stands for."""

KEY, VERTEX = "key:", "vertex:"
OWN = (KEY, VERTEX)
"""How the channels of a mesh sequence begin: a rig's key that is none of ours, and a feature vertex's number."""


def opposite(channel: str) -> str:
    """The same channel on the other side of the face, or itself on the midline."""
    return channel.replace("Left", "Right") if "Left" in channel else channel.replace("Right", "Left")
