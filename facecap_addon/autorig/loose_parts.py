"""Tells what each loose part is, from where it lies."""

from dataclasses import dataclass, field

import numpy as np

from ..core.streams import Flags, Floats, Indices
from ..solve.body.vectors import ramp
from .eyes import Eye
from .slits import Slit
from .surface import Surface
from .view import View


@dataclass
class LooseParts:
    """Each as its vertices. What is not listed stays still."""

    on_skin: list[Indices] = field(default_factory=list)
    """Brows, beards and patches of skin."""
    lashes: dict[str, list[Indices]] = field(default_factory=dict)
    eyeballs: dict[str, list[Indices]] = field(default_factory=dict)
    in_mouth: list[Indices] = field(default_factory=list)


def sort_parts(
    surface: Surface, skin: int, view: View, eyes: dict[str, Eye], lips: Slit, on_face: Floats
) -> LooseParts:
    """`view` is the skin's. `on_face` is 1 for the vertices in the face's region, and 0 far from it."""
    parts = LooseParts([], {side: [] for side in eyes}, {side: [] for side in eyes})
    behind = surface.points[:, 1] - np.minimum(view.depth_at(surface.points[:, 0], surface.points[:, 2]), 1e3)
    for part, rows in enumerate(surface.members):
        own = surface.points[rows]
        if part == skin or not on_face[rows].any():
            continue
        side = next((side for side, eye in eyes.items() if _is_at_eye(own, eye)), "")
        if side:
            (parts.eyeballs if _turns_with_gaze(own, part, eyes[side]) else parts.lashes)[side].append(rows)
        elif _is_in_mouth(own, behind[rows], lips):
            parts.in_mouth.append(rows)
        elif np.mean(on_face[rows] > 0.5) > 0.6 and np.median(np.abs(behind[rows])) < 25 and own[:, 2].max() < 55:
            parts.on_skin.append(rows)
    return parts


def _is_at_eye(points: Floats, eye: Eye) -> bool:
    outline = eye.outline
    reach = max(outline.half_width, eye.ball.radius if eye.ball else 0)
    distances = np.linalg.norm((points - outline.point(0, 0))[:, ::2], axis=1)
    from_rim = (
        np.abs(outline.height(points)) - (outline.edge(1, points[:, 0]) - outline.edge(-1, points[:, 0]))[:, 2] / 2
    )
    return bool(distances.max() < 1.5 * reach + 9 and from_rim.min() < 2.5)


def _turns_with_gaze(points: Floats, part: int, eye: Eye) -> bool:
    """The eyeball, an iris within it or a highlight on it; not what spans the opening from lid to lid."""
    if eye.ball is None:
        return False
    radii = np.linalg.norm(points - eye.ball.center, axis=1) / eye.ball.radius
    is_shell = np.ptp(points[:, 2]) > 1.6 * eye.ball.radius and radii.std() < 0.12
    heights = np.abs(eye.outline.height(points))
    is_inside = np.ptp(points[:, 0]) < 1.4 * eye.outline.half_width and radii.max() < 1.2 and radii.mean() < 1.04
    return bool(part == eye.ball.part or is_shell or (is_inside and heights.min() < 0.6 * eye.ball.radius))


def _is_in_mouth(points: Floats, behind: Floats, lips: Slit) -> bool:
    x, y, z = points.mean(axis=0) - lips.point(0, 0)
    is_hidden = np.mean(behind > 1) > 0.75
    return bool(
        is_hidden and abs(x) < lips.half_width + 22 and 0 < y < 90 and abs(z) < 38 and np.ptp(points[:, 2]) < 80
    )


class MouthParts:
    """Teeth, gums and the tongue."""

    def __init__(self, points: Floats, parts: list[Indices], lips: Slit) -> None:
        self.rows = np.concatenate([np.empty(0, int), *parts])
        self._mouth = lips.point(0, 0)
        tongues = [_tongue_in(points[rows], lips) for rows in parts]
        self.is_tongue: Flags = np.concatenate([np.empty(0, bool), *(tongue > 0.5 for tongue in tongues)])
        own = points[self.rows]
        bite = self._bite(own[~self.is_tongue])
        above = own[:, 2] - np.polyval(bite, own[:, 1])
        self.on_jaw = np.zeros(len(own))
        self._on_tongue = np.concatenate([np.empty(0), *tongues])
        start = 0
        for rows, tongue in zip(parts, tongues, strict=True):
            heights = above[span := slice(start, start := start + len(rows))]
            is_both_rows = 0.35 < np.mean(heights > 0) < 0.65 and np.ptp(heights) > 16 and not tongue.any()
            self.on_jaw[span] = heights < 0 if is_both_rows else tongue.any() or heights.mean() < 0

    def _bite(self, teeth: Floats) -> Floats:
        """Height as a line in depth: between the two rows, or at the lips if there is only one."""
        if len(teeth) and np.ptp(teeth[:, 1]) > 5:
            line = np.polyfit(teeth[:, 1], teeth[:, 2], 1)
            if abs(np.polyval(line, teeth[:, 1].min()) - self._mouth[2]) < 7:
                return line
        return np.array([0, self._mouth[2]])

    def tongue_offsets(self, points: Floats, share: float) -> Floats:
        """(rows, 3): over the lower teeth, out between the lips, and drooping."""
        own, tongue = points[self.rows], points[self.rows[self.is_tongue]]
        tip, length = tongue[:, 1].min(), np.ptp(tongue[:, 1])
        along = ramp(own[:, 1], tip + length, tip + 0.15 * length)
        forward = (tip - self._mouth[1] + 16) * share * (0.15 + 0.85 * along)
        lift = self._mouth[2] + 2 - np.median(tongue[tongue[:, 1] < tip + 0.3 * length, 2])
        past_lips = np.maximum(self._mouth[1] - own[:, 1] + forward, 0)
        rise = lift * min(2.5 * share, 1) * ramp(along, 0, 0.7) - 0.022 * past_lips**2
        return np.column_stack([np.zeros(len(own)), -forward, rise]) * self._on_tongue[:, np.newaxis]


def _tongue_in(points: Floats, lips: Slit) -> Floats:
    """(vertices,): how much each belongs to a tongue. Unlike an arch of teeth or gums, it fills the mouth's middle."""
    across, back = np.abs(points[:, 0] - lips.middle), points[:, 1] - points[:, 1].min()
    middle = back[across < 0.25 * across.max()]
    is_filled = len(middle) and np.histogram(middle, 5, (0, back.max()))[0].all()
    if not is_filled or back.max() < 15 or across.min() > 3 or points[:, 2].mean() > lips.point(0, 0)[2] + 3:
        return np.zeros(len(points))
    if points[:, 1].min() > lips.point(0, 0)[1] + 12 or across.max() < 0.95 * lips.half_width:
        return np.ones(len(points))
    # Gums and tongue in one piece: the tongue is what lies well within the arch.
    return ramp(back - 0.045 * across**2, 9, 15)
