"""Solves the linear systems of smoothing, in which each sample is tied to the two before and after it."""

import numpy as np

from ...core.streams import Floats

_WINDOW, _MARGIN = 384, 64


def solve_banded(bands: Floats, right: Floats) -> Floats:
    """(samples, 3, columns) from the same, and a symmetric, positive definite matrix for each column.

    `bands` is (3, samples, columns): the diagonal, and the ties to the sample before and to the one before that.
    A long take is cut into overlapping windows, which are solved side by side: numpy is slow one sample at a time.
    """
    count = len(right)
    if count <= _WINDOW + 2 * _MARGIN:
        return _solve(bands[:, :, np.newaxis].copy(), right.copy())
    starts = np.arange(0, count, _WINDOW)
    firsts = (starts - _MARGIN).clip(0, count - _WINDOW - 2 * _MARGIN)
    rows = np.arange(_WINDOW + 2 * _MARGIN)[:, np.newaxis] + firsts
    solved = _solve(bands[:, rows, np.newaxis], right[rows])
    windows = np.arange(count) // _WINDOW
    return solved[np.arange(count) - firsts[windows], windows]


def _solve(bands: Floats, values: Floats) -> Floats:
    """By L D LT, in place."""
    diagonal, near, far = bands
    for row in range(1, len(values)):
        if row > 1:
            tie = far[row].copy()
            far[row] /= diagonal[row - 2]
            near[row] -= tie * near[row - 1]
            diagonal[row] -= tie * far[row]
            values[row] -= far[row] * values[row - 2]
        tie = near[row].copy()
        near[row] /= diagonal[row - 1]
        diagonal[row] -= tie * near[row]
        values[row] -= near[row] * values[row - 1]
    values /= diagonal
    for row in range(len(values) - 1, 0, -1):
        values[row - 1] -= near[row] * values[row]
        if row > 1:
            values[row - 2] -= far[row] * values[row]
    return values
