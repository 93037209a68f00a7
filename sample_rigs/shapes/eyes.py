"""Shapes of the lids and brows, on the left. Each takes rest positions and returns offsets, both (points, 3)."""

import numpy as np

from ..geometry import Floats, blob, circle, length, smoothstep, xyz
from ..landmarks import EYE_CENTER, LID_RADIUS, lid_margin

FOREHEAD_CENTER = np.array([0.0, 3.0, 22.0])


def blink(points: Floats) -> Floats:
    # The shares add up to just over 1, so that the lids overlap and no white shows between them.
    return _move_lids(points, upper=0.81, lower=0.21, swell=1.0)


def wide(points: Floats) -> Floats:
    return _move_lids(points, upper=-0.13, lower=-0.05)


def squint(points: Floats) -> Floats:
    # The lower lid tightens against the eyeball, so that it tucks under the upper one in a blink.
    return _move_lids(points, upper=0.04, lower=0.22, swell=-1.6)


def cheek_squint(points: Floats) -> Floats:
    cheek = blob(points, (44, -70, -30), (44, 50, 38)) * off_the_lids(points)
    return xyz(0.8 * cheek, -2.2 * cheek, 4.5 * cheek) + _move_lids(points, upper=0, lower=0.08, swell=-1.6)


def brow_down(points: Floats) -> Floats:
    weight = blob(points, (20, -82, 32), (62, 70, 46)) * smoothstep(-10, 12, points[:, 0]) * _above_the_eye(points)
    return _over_forehead(points, -4.0 * weight, -10.5 * weight) + xyz(0, -1.5 * weight, 0)


def brow_outer_up(points: Floats) -> Floats:
    weight = blob(points, (50, -68, 34), (56, 70, 52)) * _above_the_eye(points)
    return _over_forehead(points, 0.0 * weight, 11.0 * weight)


def brow_inner_up(points: Floats) -> Floats:
    weight = blob(points, (10, -84, 32), (48, 70, 52)) * smoothstep(-12, 12, points[:, 0]) * _above_the_eye(points)
    return _over_forehead(points, -1.0 * weight, 13.0 * weight)


def off_the_lids(points: Floats) -> Floats:
    """0 on the lids of either eye, rising to 1 around them, so that other shapes cannot spoil a blink."""
    left = xyz(np.abs(points[:, 0]), points[:, 1], points[:, 2])
    behind = smoothstep(EYE_CENTER[1] - 6, EYE_CENTER[1], points[:, 1])
    return np.maximum(smoothstep(1, 15, _nearest_margin(left)[1]), behind)


def _above_the_eye(points: Floats) -> Floats:
    return off_the_lids(points) * smoothstep(-5, 25, points[:, 2])


def _nearest_margin(points: Floats) -> tuple[Floats, Floats]:
    """The angle of the nearest point on the lid margin, and the distance to it, as seen from the front."""
    angles = circle(360)
    margin, flat = lid_margin(angles)[:, ::2], points[:, ::2]
    # Nothing behind the eyes moves with the lids, so only the front is searched.
    front = points[:, 1] < EYE_CENTER[1]
    nearest = np.zeros(len(points), dtype=int)
    nearest[front] = (length(margin) ** 2 - 2 * flat[front] @ margin.T).argmin(axis=1)
    return angles[nearest], np.where(front, length(flat - margin[nearest]), np.inf)


def _move_lids(points: Floats, upper: float, lower: float, swell: float = 0.0) -> Floats:
    """Slide each lid over the eyeball by its share of the opening; `swell` lifts it farther off as it goes."""
    angle, distance = _nearest_margin(points)
    is_upper = np.sin(angle) > 0
    opening = lid_margin(-angle)[:, 2] - lid_margin(angle)[:, 2]
    follow = np.clip(1 - distance / np.where(is_upper, 13, 15), 0, 1) ** 1.4
    rise = np.where(is_upper, upper, lower) * opening * follow

    x, y, z = (points - EYE_CENTER).T
    radius = np.minimum(length(points - EYE_CENTER), LID_RADIUS + 1) + swell * smoothstep(0, 10, np.abs(rise))
    on_eyeball = -np.sqrt(np.maximum(radius**2 - x**2 - (z + rise) ** 2, 0))
    hugs = smoothstep(4, 0, distance)
    depth = np.minimum(on_eyeball - y, 0) + hugs * np.maximum(on_eyeball - y, 0)
    return xyz(0, depth * (follow > 0), rise)


def _over_forehead(points: Floats, sideways: Floats, rise: Floats) -> Floats:
    """Slide skin over the bone, keeping its distance from the middle of the cranium."""
    rest = points - FOREHEAD_CENTER
    moved = rest + xyz(sideways, 0, rise)
    return moved * (length(rest) / length(moved))[:, None] - rest
