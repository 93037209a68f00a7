"""Adds the common channels that a device's own ones imply. Its own stay, so that a mapping can read either."""

from functools import lru_cache

import numpy as np

from ..core.channels import FULL_GAZE, SIDES, WHOLES
from ..core.streams import Floats, Stream
from ..core.vocabularies import EYE_ANGLES, unit_of


@lru_cache(maxsize=32)
def _recipes(channels: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
    """The added channels, and a matrix that makes them from each channel's parts above and below rest."""
    recipes: dict[str, Floats] = {}
    for index, channel in enumerate(channels):
        unit = unit_of(channel)
        for part, meaning in ((index, unit.positive), (index + len(channels), unit.negative)):
            for name, amount in meaning.items():
                if name == channel or name not in channels:
                    recipes.setdefault(name, np.zeros(2 * len(channels)))[part] += amount
    for whole in WHOLES:
        if halves := [recipes[whole + side] for side in SIDES if whole + side in recipes]:
            recipes.setdefault(whole, np.mean(halves, axis=0))
        elif whole in recipes:
            recipes |= {whole + side: recipes[whole] for side in SIDES}
    for angle, unit in EYE_ANGLES.items():
        (toward,), (away,) = unit.positive, unit.negative
        if toward in recipes or away in recipes:
            recipes[angle] = FULL_GAZE * (recipes.get(toward, 0) - recipes.get(away, 0))  # type: ignore[assignment]
    added = {name: recipe for name, recipe in recipes.items() if name not in channels}
    return tuple(added), np.array(list(added.values()), np.float32).reshape(len(added), 2 * len(channels)).T


def adapt(face: Stream) -> Stream:
    names, matrix = _recipes(face.channels)
    parts = np.fmax(np.concatenate([face.values, -face.values], axis=1), 0)
    added = parts @ matrix
    if np.count_nonzero(absent := np.isnan(face.values)):
        added[np.tile(absent, 2) @ np.abs(matrix) > 0] = np.nan
    return face.with_values(np.concatenate([face.values, added], axis=1), face.channels + names)
