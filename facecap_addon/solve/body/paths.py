"""Each joint's likeliest path through a whole take.

A path pays for straying from the samples, for accelerating, and for moving at all. The prices are set again after each
round, lower wherever the last path went far beyond the usual: so a punch stays sharp, a still joint stops wandering,
and a spike is ignored. A hidden joint follows its neighbors in time.
"""

import numpy as np

from ...core.series import blurred
from ...core.streams import Floats
from .banded import solve_banded

_ROUNDS = 3
_ACCELERATION = 4.0
"""Meters a second squared, along one axis, in calm movement."""
_SPEED = 0.06
"""Meters a second, of a joint at rest."""
_OWN_MOTION_TRUST = 2.0
_JITTER_SHARE = 0.3
_SPIKE = 2.5
_DRIFT_WORTH = 0.6


def likeliest_paths(steps: Floats, positions: Floats, variances: Floats, smoothing: float) -> Floats:
    """(samples, 25, 3), from the same, their (samples, 25) variances, and the seconds before each sample."""
    if len(positions) < 3:
        return positions
    seen = np.ascontiguousarray(positions.swapaxes(1, 2))
    rates = 1 / steps[1:, np.newaxis]
    spans = (steps[1:-1] + steps[2:])[:, np.newaxis] / 2
    bend_terms = (rates[:-1] / spans, -(rates[:-1] + rates[1:]) / spans, rates[1:] / spans)
    strength = (2 * smoothing) ** 2
    # A joint's error drifts, so its steps are surer than its place, except where it is lost or found.
    step_variances = np.where(variances[1:] == variances[:-1], variances[1:] * _JITTER_SHARE**2, np.inf)

    path = seen
    for index in range(_ROUNDS):
        speeds, accelerations = _derivatives(path if index else blurred(seen, 1.0), rates, spans)
        misses = (path if index else _middle_of_three(seen)) - seen
        bend_prices = strength / (_ACCELERATION**2 + _OWN_MOTION_TRUST * blurred(_energy(accelerations), 1.0))
        speed_prices = strength / (_SPEED**2 + _OWN_MOTION_TRUST * blurred(_energy(speeds), 1.0))
        place_prices = _DRIFT_WORTH / (variances + _energy(misses) / _SPIKE**2)
        step_prices = 1 / (step_variances + _energy(np.diff(misses, axis=0)) / _SPIKE**2 * 4)

        bands = np.zeros((3, *variances.shape))
        bands[0] = place_prices
        _add_ties(bands, (-np.ones(1), np.ones(1)), step_prices + speed_prices * rates**2)
        _add_ties(bands, bend_terms, bend_prices)
        # Solved for the change from the samples, which is small at the edge of a window.
        speeds, accelerations = _derivatives(seen, rates, spans)
        pulls = np.zeros(seen.shape)
        _add_pulls(pulls, (-rates, rates), speed_prices, speeds)
        _add_pulls(pulls, bend_terms, bend_prices, accelerations)
        path = seen - solve_banded(bands, pulls)
    return np.ascontiguousarray(path.swapaxes(1, 2))


def _derivatives(path: Floats, rates: Floats, spans: Floats) -> tuple[Floats, Floats]:
    speeds = np.diff(path, axis=0) * rates[..., np.newaxis]
    return speeds, np.diff(speeds, axis=0) / spans[..., np.newaxis]


def _energy(vectors: Floats) -> Floats:
    return np.einsum("nij,nij->nj", vectors, vectors) / 3


def _middle_of_three(path: Floats) -> Floats:
    result = path.copy()
    result[1:-1] = path[1:-1].clip(np.minimum(path[:-2], path[2:]), np.maximum(path[:-2], path[2:]))
    return result


def _add_ties(bands: Floats, terms: tuple[Floats, ...], prices: Floats) -> None:
    """For the cost `prices` times the square of a sum of successive samples, each times its term."""
    for later, term in enumerate(terms):
        for earlier in range(later + 1):
            bands[later - earlier, later : later + len(prices)] += prices * (term * terms[earlier])


def _add_pulls(pulls: Floats, terms: tuple[Floats, ...], prices: Floats, values: Floats) -> None:
    for place, term in enumerate(terms):
        pulls[place : place + len(prices)] += (prices * term)[:, np.newaxis] * values
