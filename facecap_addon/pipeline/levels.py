"""Learns each channel's rest and range from the performance itself."""

import numpy as np

from ..core.streams import Floats
from .calibration import Levels, Traits

_BIN = 0.01
_CENTERS = np.arange(-100, 121, dtype=np.float32) * np.float32(_BIN)
_BLUR = np.exp(-0.5 * ((_CENTERS[:, np.newaxis] - _CENTERS) / 0.02) ** 2)
_OUTLIERS = 2
"""This many samples beyond all others are taken for a spike."""
_REST_SHARE = 0.4
"""The lowest level that is visited this often, against the commonest, is rest: a long smile is not."""


class RunningExtremes:
    """The lowest and highest values so far. Rest is the lowest, or 0 for a signed channel."""

    def __init__(self, traits: Traits) -> None:
        self._signed = traits.signed
        self._low = np.full((1, len(traits.signed)), np.inf, np.float32)
        self._high = -self._low

    def add(self, values: Floats) -> Levels:
        """The levels after each of (samples, channels)."""
        low = np.fmin(np.fmin.accumulate(values), self._low)
        high = np.fmax(np.fmax.accumulate(values), self._high)
        self._low, self._high = low[-1:], high[-1:]
        return Levels(np.where(self._signed, 0, low), high, low, np.zeros_like(low))


class Histogram:
    """How often each channel had each value. Its size does not grow with the performance."""

    def __init__(self, traits: Traits) -> None:
        self._signed = traits.signed
        self._counts = np.zeros((len(traits.signed), len(_CENTERS)), np.float32)
        self._first_bins = np.arange(len(traits.signed)) * len(_CENTERS)

    def add(self, values: Floats) -> None:
        bins = np.rint((np.clip(values, _CENTERS[0], _CENTERS[-1]) - _CENTERS[0]) / _BIN) + self._first_bins
        found = np.bincount(bins[~np.isnan(bins)].astype(np.intp), minlength=self._counts.size)
        self._counts += found.reshape(self._counts.shape)

    def levels(self) -> Levels:
        density = self._counts @ _BLUR
        common = density >= _REST_SHARE * density.max(axis=1, keepdims=True)
        peaks = common & (np.diff(density, append=0) <= 0)
        rest = _CENTERS[np.where(self._signed, density.argmax(axis=1), peaks.argmax(axis=1))]
        below = self._counts.cumsum(axis=1)
        outliers = np.minimum(_OUTLIERS, below[:, -1:] // 10)
        low = _CENTERS[(below > outliers).argmax(axis=1)]
        high = _CENTERS[(below >= below[:, -1:] - outliers).argmax(axis=1)]
        return Levels(rest, high, low, np.zeros_like(rest))
