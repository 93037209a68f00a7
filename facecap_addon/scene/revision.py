"""Counts changes to the settings, so that a tick need not read hundreds of properties to learn of none."""

_count = 0


def touch(_owner: object = None, _context: object = None) -> None:
    global _count
    _count += 1


def current() -> int:
    return _count
