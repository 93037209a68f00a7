"""Geometry on (..., 3) arrays, in few numpy calls, since a live tick pays for each."""

import numpy as np

from ...core.rotations import dot, normalized
from ...core.streams import Floats

X, Y, Z = np.eye(3)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_NUDGE = np.array([3e-9, 5e-9, 7e-9])


def length(vectors: Floats) -> Floats:
    """(..., 1)."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Even a zero vector gets some direction."""
    return normalized(vectors + _NUDGE)


def cross(first: Floats, second: Floats) -> Floats:
    return first.take(_NEXT, -1) * second.take(_LAST, -1) - first.take(_LAST, -1) * second.take(_NEXT, -1)


def across(vectors: Floats, axes: Floats) -> Floats:
    """The part of `vectors` that is square to the unit `axes`."""
    return vectors - axes * dot(vectors, axes)


def carried(sides: Floats, start: Floats, end: Floats) -> Floats:
    """`sides`, which are square to `start`, after the shortest turn from `start` to `end`. All are units."""
    halfway = unit(start + end)
    return sides - halfway * (2 * dot(sides, halfway))


def basis(axes: Floats, sides: Floats) -> Floats:
    """(..., 3, 3) whose rows are the unit `axes`, `sides` made square to them, and the cross product of the two."""
    sides = unit(across(sides + _NUDGE[::-1] * 100, axes))
    return np.concatenate([axes, sides, cross(axes, sides)], axis=-1).reshape(*sides.shape, 3)


def ramp(values: Floats, zero: float | Floats, one: float | Floats) -> Floats:
    """Eases from 0 to 1 as `values` go from `zero` to `one`, which may be the lower."""
    share = np.minimum(np.maximum((values - zero) / (one - zero), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def _quaternion_products() -> Floats:
    """From a flat rotation matrix to 4 q qT, less the identity."""
    table = np.zeros((3, 3, 4, 4))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        table[i, i] = np.diag([1.0, *(2 * np.eye(3)[i] - 1)])
        for row, column, sign in ((k, j, 1), (j, k, -1)):
            table[row, column, 0, i + 1] = table[row, column, i + 1, 0] = sign
            table[row, column, j + 1, k + 1] = table[row, column, k + 1, j + 1] = 1
    return table.reshape(9, 16)


_QUATERNION_PRODUCTS, _FLAT_IDENTITY = _quaternion_products(), np.eye(4).ravel()


def quaternions(matrices: Floats) -> Floats:
    """(..., 4), of either sign, from (..., 3, 3) rotations."""
    products = matrices.reshape(-1, 9) @ _QUATERNION_PRODUCTS + _FLAT_IDENTITY
    largest = products.reshape(-1, 4, 4)[np.arange(len(products)), products[:, ::5].argmax(axis=1)]
    return normalized(largest).reshape(*matrices.shape[:-2], 4)
