"""Chooses the keys that a curve needs."""

import numpy as np

from ..core.streams import Floats, Indices

_REACH = 62
"""The longest segment that the search tries, so that a frame's choices fit in one integer."""
_ROUNDING_ALLOWANCE = 1 - 1e-6


def needed_keys(values: Floats, tolerance: float) -> Indices:
    """Frames such that straight lines between them miss no frame by more than `tolerance`.

    `values` is (frames,), or (frames, components) for curves that share their keys.
    """
    if tolerance <= 0 or len(values) < 3:
        return np.arange(len(values))
    curves = np.ascontiguousarray(values.reshape(len(values), -1).T, float)
    ends = np.array([0, len(values) - 1])
    if _errors(curves, ends).max() <= tolerance:
        return ends
    return _pruned(curves, _fewest_keys(_fitting_segments(curves, tolerance * _ROUNDING_ALLOWANCE)), tolerance)


def _errors(curves: Floats, keys: Indices) -> Floats:
    frames = np.arange(curves.shape[1])
    return np.asarray(np.max([np.abs(np.interp(frames, keys, curve[keys]) - curve) for curve in curves], axis=0))


def _fitting_segments(curves: Floats, tolerance: float) -> list[int]:
    """For each frame, bit n says that a line to the nth frame after it fits: each frame passed narrows the slopes."""
    fitting = np.zeros(curves.shape[1], np.int64)
    least, most = np.full_like(curves, -np.inf), np.full_like(curves, np.inf)
    for length in range(1, min(_REACH + 1, curves.shape[1])):
        slope = (curves[:, length:] - curves[:, :-length]) * (1 / length)
        least, most = least[:, :-1], most[:, :-1]
        fitting[:-length] |= (~((slope < least) | (slope > most)).any(axis=0)).astype(np.int64) << length
        np.fmax(least, slope - tolerance / length, out=least)
        np.fmin(most, slope + tolerance / length, out=most)
    return list(fitting.tolist())


def _fewest_keys(fitting: list[int]) -> Indices:
    """A breadth-first search from the first frame to the last (Imai and Iri, 1986). Bits count from `origin`."""
    last, origin, seen = len(fitting) - 1, 0, 1
    rounds = [[0]]
    while rounds[-1][0] != last:
        seen, origin = seen >> (rounds[-1][-1] - origin), rounds[-1][-1]
        reached = 0
        for frame in rounds[-1]:
            reached |= fitting[frame] << (frame - origin)
        new, seen = reached & ~seen, seen | reached
        rounds.append([origin + bit for bit in range(new.bit_length() - 1, 0, -1) if new >> bit & 1])
    keys = [last]
    for frames in reversed(rounds[:-1]):
        keys.append(next(frame for frame in frames if frame < keys[-1] and fitting[frame] >> (keys[-1] - frame) & 1))
    return np.array(keys[::-1])


def _pruned(curves: Floats, keys: Indices, tolerance: float) -> Indices:
    """Joins segments beyond the search's reach. Every other key is tried at once, as those share no segment."""
    first, idle_rounds = 1, 0
    while idle_rounds < 2:
        tried = np.arange(first, len(keys) - 1, 2)
        others = np.delete(keys, tried)
        worst = np.maximum.reduceat(_errors(curves, others), others)
        needless = tried[worst[np.searchsorted(others, keys[tried]) - 1] <= tolerance]
        keys, first, idle_rounds = np.delete(keys, needless), 3 - first, 0 if len(needless) else idle_rounds + 1
    return keys
