"""Releases COM objects at a known moment.

comtypes waits for the last reference to go, which a traceback can put off; and the SDK sends no new frame while an
old one is held.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from comtypes import COMError

Pointer = Any
"""A comtypes interface pointer. Its methods are made at run time."""

Frame = TypeVar("Frame")


@contextmanager
def owned(pointer: Pointer) -> Iterator[Pointer]:
    """Release the pointer on leaving. It may be null, or be filled in meanwhile."""
    try:
        yield pointer
    finally:
        if pointer:
            pointer.Release()
            # Null, so that comtypes does not release it again.
            ctypes.memset(ctypes.addressof(pointer), 0, ctypes.sizeof(pointer))


def read_latest(reader: Pointer, copy: Callable[[Pointer], Frame]) -> Frame | None:
    """A copy of the reader's newest frame, if there is one."""
    try:
        with owned(reader.AcquireLatestFrame()) as frame:
            return copy(frame) if frame else None
    except COMError:
        # Nearly always E_PENDING. Any other failure costs this frame, and shows in the status if it lasts.
        return None
