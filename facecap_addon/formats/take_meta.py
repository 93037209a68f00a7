"""What a take's header may say. A setting that cannot be used is left out, so that the samples still open."""

from collections.abc import Callable
from typing import Any

from ..core.corrections import Corrections
from ..core.errors import FaceCapError
from ..core.joints import JOINT_NAMES
from ..core.take import MAX_HOURS
from ..pipeline.calibration import Calibration
from .documents import build, from_json

_LONGEST_BONE_METERS = 10
_FOOTAGE_RATES = 0.001, 100_000


def _is_number(value: Any, least: float, most: float) -> bool:
    return type(value) in (int, float) and least <= value <= most


def _are_lengths(value: Any) -> bool:
    is_one_each = isinstance(value, list) and len(value) == len(JOINT_NAMES)
    return is_one_each and all(_is_number(length, 0, _LONGEST_BONE_METERS) for length in value)


def _are_triangles(value: Any) -> bool:
    is_triples = isinstance(value, list) and len(value) % 3 == 0
    return is_triples and all(type(corner) is int and 0 <= corner < 1 << 31 for corner in value)


def _is_path(value: Any) -> bool:
    return "\0" not in build(str, value, "Its name")


_CHECKS: dict[str, Callable[[Any], object]] = {
    "calibration": lambda value: from_json(Calibration, value),
    "corrections": lambda value: build(Corrections, value, "corrections"),
    "lead_in": lambda value: _is_number(value, -MAX_HOURS * 3600, MAX_HOURS * 3600),
    "body_lengths": _are_lengths,
    "triangles": _are_triangles,
    "mesh_unit": lambda value: _is_number(value, 1e-6, 1e6),
    "sound": _is_path,
    "footage": _is_path,
    "footage_rate": lambda value: value == 0 or _is_number(value, *_FOOTAGE_RATES),
}
"""Each gives something false, or raises, for a value that is unusable. Other keys are only carried along."""


def usable_meta(meta: object) -> tuple[dict[str, Any], list[str]]:
    """With a warning for each thing left out."""
    if not isinstance(meta, dict):
        return {}, ["Its header is lost, with any calibration and correction switches. Check left and right"]
    problems = {name: _problem(check, meta[name]) for name, check in _CHECKS.items() if name in meta}
    warnings = [f"Its `{name}` was left out. {problem}" for name, problem in problems.items() if problem]
    return {name: value for name, value in meta.items() if not problems.get(name)}, warnings


def _problem(check: Callable[[Any], object], value: object) -> str:
    try:
        return "" if check(value) else "It has an impossible value"
    except FaceCapError as error:
        return str(error)
