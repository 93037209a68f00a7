"""Chooses the keys that a curve needs."""

import numpy as np

from ..core.streams import Floats, Indices


def needed_keys(values: Floats, tolerance: float) -> Indices:
    """Frames of (frames,) such that straight lines between them miss no frame by more than `tolerance`."""
    frames = np.arange(len(values))
    if tolerance <= 0:
        return frames
    keep = np.zeros(len(values), bool)
    keep[[0, -1]] = True
    while True:
        keys = np.flatnonzero(keep)
        error = np.abs(np.interp(frames, keys, values[keys]) - values)
        segment = keep.cumsum() - 1
        worst = (error > tolerance) & (error == np.maximum.reduceat(error, keys)[segment])
        if not worst.any():
            return keys
        keep[frames[worst][np.unique(segment[worst], return_index=True)[1]]] = True
