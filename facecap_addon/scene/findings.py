"""Keeps what panels find on disk or by scanning, since they are drawn many times a second."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..core.clock import now
from . import revision

T = TypeVar("T")

_FRESH_SECONDS = 2
"""Files and the character can change without a word to us."""

_found: dict[Hashable, Any] = {}
_state = (-1, -1.0)


def recent(key: Hashable, find: Callable[[], T]) -> T:
    """What `find` gave for this key, until a setting changes or it grows old. It must hold no Blender data."""
    global _state
    if (state := (revision.current(), now() // _FRESH_SECONDS)) != _state:
        _state = state
        _found.clear()
    if key not in _found:
        _found[key] = find()
    return _found[key]
