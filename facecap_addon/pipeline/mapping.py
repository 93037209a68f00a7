"""The mapping table as data, and its arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.streams import Floats

DEFAULT_NECK_SHARE = 0.35
JOINTS = ("head", "neck")
"""The fields of RigMapping that hold a Joint."""


@dataclass(frozen=True)
class Row:
    """value = gain * (channel - input_min) / (input_max - input_min). Rows with the same target add up."""

    channel: str
    target: str
    """The name of a shape key."""
    object: str = ""
    """The one mesh that it drives; empty for all of the character's that have the key."""
    enabled: bool = True
    input_min: float = 0.0
    input_max: float = 1.0
    """-1 reads the negative half of a signed channel."""
    gain: float = 1.0
    invert: bool = False
    clamp: bool = True
    """Keep the input within its range."""


@dataclass(frozen=True)
class Joint:
    """A bone, or a whole object when `bone` is empty."""

    object: str = ""
    bone: str = ""


@dataclass(frozen=True)
class RigMapping:
    rows: tuple[Row, ...] = ()
    head: Joint = Joint()
    neck: Joint = Joint()
    neck_share: float = DEFAULT_NECK_SHARE
    mirror: bool = False


class Mapper:
    """Rows made ready to run on (frames, channels), giving (frames, outputs)."""

    def __init__(self, rows: Sequence[Row], outputs: Sequence[int], channels: Sequence[str]) -> None:
        """Row i adds to output `outputs[i]`."""

        def column(values: Sequence[float]) -> Floats:
            return np.array(values, np.float32)

        self._inputs = np.array([channels.index(row.channel) for row in rows], np.intp)
        # Inverting is the same as exchanging the ends of the range.
        ends = [(row.input_max, row.input_min) if row.invert else (row.input_min, row.input_max) for row in rows]
        self._start = column([start for start, _ in ends])
        self._slope = column([1 / ((end - start) or 1e-6) for start, end in ends])
        self._floor = column([0 if row.clamp else -np.inf for row in rows])
        self._ceiling = column([1 if row.clamp else np.inf for row in rows])
        self._gains = np.zeros((len(rows), max(outputs, default=-1) + 1), np.float32)
        self._gains[np.arange(len(rows)), np.array(outputs, np.intp)] = [row.gain for row in rows]

    def __call__(self, values: Floats) -> Floats:
        amounts = (values[:, self._inputs] - self._start) * self._slope
        return np.minimum(np.maximum(amounts, self._floor), self._ceiling) @ self._gains
