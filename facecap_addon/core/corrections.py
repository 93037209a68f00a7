"""Switches for what apps do not document, or do differently from one version to the next."""

from dataclasses import dataclass, replace

import numpy as np

from . import rotations
from .channels import opposite
from .streams import FACE, HEAD, Stream
from .vocabularies import mirrored


@dataclass(frozen=True)
class Corrections:
    swap_sides: bool = False
    swap_jaw: bool = False
    """Exchange jawLeft and jawRight alone."""
    invert_yaw: bool = False
    invert_pitch: bool = False
    invert_roll: bool = False

    def apply(self, stream: Stream) -> Stream:
        if stream.name == FACE and self.swap_sides:
            stream = mirrored(stream)
        if stream.name == FACE and self.swap_jaw:
            names = tuple(opposite(name) if name in ("jawLeft", "jawRight") else name for name in stream.channels)
            stream = replace(stream, channels=names)
        if stream.name == HEAD and (self.invert_yaw or self.invert_pitch or self.invert_roll):
            signs = np.where([self.invert_yaw, self.invert_pitch, self.invert_roll], -1, 1)
            values = stream.values.copy()
            values[:, :4] = rotations.from_angles(rotations.to_angles(values[:, :4].astype(float)) * signs)
            stream = replace(stream, values=values)
        return stream
