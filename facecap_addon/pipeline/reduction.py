"""Chooses the keys that a curve needs."""

import numpy as np

from ..core.streams import Flags, Floats, Indices

_LONG_SEGMENT = 128


def needed_keys(values: Floats, tolerance: float) -> Indices:
    """Frames such that straight lines between them miss no frame by more than `tolerance`.

    `values` is (frames,), or (frames, components) for curves that share their keys.
    """
    if tolerance <= 0 or len(values) < 3:
        return np.arange(len(values))
    curves = np.ascontiguousarray(values.reshape(len(values), -1).T, float)
    return _pruned(curves, _split(curves, tolerance), tolerance)


def _errors(curves: Floats, keys: Indices, frames: Indices) -> Floats:
    errors = [np.abs(np.interp(frames, keys, curve[keys]) - curve[frames]) for curve in curves]
    return errors[0] if len(errors) == 1 else np.max(errors, axis=0)


def _split(curves: Floats, tolerance: float) -> Indices:
    """Douglas and Peucker's method, on all segments at once. Only those that still miss are looked at again."""
    keep: Flags = np.zeros(curves.shape[1], bool)
    keep[[0, -1]] = True
    frames = np.arange(len(keep) - 1)
    while len(frames):
        error, starts = _errors(curves, np.flatnonzero(keep), frames), np.flatnonzero(keep[frames])
        lengths, worst = np.diff(starts, append=len(frames)), np.maximum.reduceat(error, starts)
        misses = worst > tolerance
        at_worst = np.where(error == np.repeat(worst, lengths), frames, len(keep))
        keep[np.minimum.reduceat(at_worst, starts)[misses]] = True
        # Also halved, or a curve that repeats itself would lose one wave per round.
        keep[frames[starts + lengths // 2][misses & (lengths > _LONG_SEGMENT)]] = True
        frames = frames[np.repeat(misses, lengths)]
    return np.flatnonzero(keep)


def _pruned(curves: Floats, keys: Indices, tolerance: float) -> Indices:
    """Drops the keys that later ones made needless. Every other key is tried at once, as those share no segment."""
    frames, first, idle_rounds = np.arange(curves.shape[1]), 1, 0
    while idle_rounds < 2:
        tried = np.arange(first, len(keys) - 1, 2)
        others = np.delete(keys, tried)
        worst = np.maximum.reduceat(_errors(curves, others, frames), others)
        needless = tried[worst[np.searchsorted(others, keys[tried]) - 1] <= tolerance]
        keys, first, idle_rounds = np.delete(keys, needless), 3 - first, 0 if len(needless) else idle_rounds + 1
    return keys
