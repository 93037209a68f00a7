"""The cartoon's materials, which the other characters start from."""

from typing import NamedTuple


class Finish(NamedTuple):
    srgb: str
    roughness: float
    specular: float = 0.3
    glow: float = 0.0

    @property
    def linear_rgba(self) -> tuple[float, ...]:
        channels = (byte / 255 for byte in bytes.fromhex(self.srgb))
        return (*(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels), 1.0)


PALETTE = {
    "Skin": Finish("f4b694", 0.6),
    "Lips": Finish("dc7a70", 0.4),
    "Mouth": Finish("6e2029", 0.7, specular=0.1),
    "Tongue": Finish("e2707a", 0.4),
    "Teeth": Finish("fffcf4", 0.3, glow=0.15),
    "Hair": Finish("6b3220", 0.45),
    "Brows": Finish("502517", 0.7, specular=0.1),
    "Lashes": Finish("261412", 0.7, specular=0.1),
    "Sclera": Finish("fbf8f5", 0.12, specular=0.1, glow=0.15),
    "Iris Rim": Finish("123a38", 0.12, specular=0.1),
    "Iris": Finish("22766a", 0.12, specular=0.1),
    "Iris Light": Finish("4aa889", 0.12, specular=0.1),
    "Pupil": Finish("0a0c10", 0.12, specular=0.1),
    "Highlight": Finish("ffffff", 0.3, glow=1.0),
    "Shirt": Finish("2c8c8a", 0.85),
    "Collar": Finish("f8f1e2", 0.8),
    "Trim": Finish("f2b238", 0.5),
}
