"""Tells people apart over time, although the sensor gives a new tracking id to anyone it loses and finds again."""

import math
from collections.abc import Container, Mapping

import numpy as np

from .streams import Floats


class People:
    """Numbers people from 0, in the order they appear; those who appear together, from the nearest to the sensor."""

    def __init__(self) -> None:
        self._ids: list[int] = []
        self._places: list[list[float]] = []

    def identify(self, positions: Mapping[int, Floats], returning: Container[int] = ()) -> dict[int, int]:
        """Each tracking id's person, from one frame's (joints, 3) positions by tracking id.

        A new id is the nearest absent person, except those whose own id is known to be `returning`.
        """
        places = {tracking_id: _middle(joints) for tracking_id, joints in positions.items()}
        new = sorted(places.keys() - self._ids, key=lambda tracking_id: (math.hypot(*places[tracking_id]), tracking_id))
        absent = [person for person, old in enumerate(self._ids) if old not in places and old not in returning]
        while new and absent:
            _, tracking_id, person = min((math.dist(places[i], self._places[p]), i, p) for i in new for p in absent)
            self._ids[person] = tracking_id
            new.remove(tracking_id)
            absent.remove(person)
        self._ids += new
        self._places += [places[tracking_id] for tracking_id in new]
        persons = {tracking_id: self._ids.index(tracking_id) for tracking_id in places}
        for tracking_id, person in persons.items():
            self._places[person] = places[tracking_id]
        return persons


def _middle(joints: Floats) -> list[float]:
    measured = joints[np.isfinite(joints).all(axis=1) & joints.any(axis=1)]
    return list(measured.sum(axis=0, dtype=float) / max(len(measured), 1))
