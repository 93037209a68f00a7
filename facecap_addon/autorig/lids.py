"""One eye: lids that slide over the eyeball, and the eyeball's own turn."""

import numpy as np

from ..core import rotations
from ..core.streams import Floats, Indices
from ..solve.body.series import blurred
from ..solve.body.vectors import ramp
from .actions import Pose
from .eyes import Eye
from .surface import Surface
from .view import View

_USUAL_OPENING = 0.38
"""Of the eye's width."""
_LID_DRAG = 0.045
"""How much of the eyeball's sideways turn the lids take."""
_TRIES, _MOST_SHOWING = 6, 0.002


class Lids:
    def __init__(self, surface: Surface, skin: int, eye: Eye, side: str, lashes: list[Indices], ball: Indices) -> None:
        """`ball` holds the vertices that turn with the gaze."""
        self._eye, self._side, self._ball, outline = eye, side, ball, eye.outline
        self._radius = eye.ball.radius if eye.ball else outline.half_width * 0.95
        self._center = eye.ball.center if eye.ball else outline.point(0, 0) + np.array([0, self._radius + 1, 0])
        self._overlap, self._swell = 0.3, 0.0
        is_near = np.linalg.norm(surface.points - self._center, axis=1) < 2 * self._radius + 25
        self._rows = np.flatnonzero(is_near & (surface.parts == skin) & outline.is_cut)
        view = View.of(surface.points, surface.triangles_of(skin), self._center[::2], 2 * self._radius, 0.25)
        self.sides = outline.sides(surface, view)
        self._weigh(surface.points, lashes if outline.is_cut else [])
        if outline.is_cut and eye.ball and not eye.is_shut:
            self._seal(surface, skin, eye.ball.part)

    def _polar(self, points: Floats) -> tuple[Floats, Floats]:
        """About the axis through the eye's middle: the angle up from straight ahead, and the distance."""
        _, back, up = (points - self._center).T
        return np.arctan2(up, -back), np.hypot(up, back)

    def _weigh(self, points: Floats, lashes: list[Indices]) -> None:
        outline, skin_count = self._eye.outline, len(self._rows)
        self._rows = np.concatenate([self._rows, *lashes]).astype(int)
        own = points[self._rows]
        sides, x = self.sides[self._rows], own[:, 0].copy()
        (top, top_radius), (bottom, bottom_radius) = (self._polar(outline.edge(side, outline.xs)) for side in (1, -1))
        start = skin_count
        for lash in lashes:
            rows = slice(start, start := start + len(lash))
            sides[rows] = _lash_sides(outline.height(own[rows]))
        is_upper = sides > 0

        def along(upper: Floats, lower: Floats) -> Floats:
            return np.where(is_upper, np.interp(x, outline.xs, upper), np.interp(x, outline.xs, lower))

        angle, radius = self._polar(own)
        rim_radius = along(blurred(top_radius, 4), blurred(bottom_radius, 4))
        beyond = np.maximum((angle - along(top, bottom)) * np.where(is_upper, 1, -1), 0) * np.minimum(
            radius, self._radius * 1.2
        )
        distance = np.hypot(beyond, 1.3 * np.maximum(radius - rim_radius - 2.0, 0))
        height = (
            _USUAL_OPENING * 2 * outline.half_width if self._eye.is_shut else float((top - bottom).max() * self._radius)
        )
        reach = np.where(is_upper, 0.75 * height + 7, 0.4 * height + 8)
        weights = (1 - distance / reach).clip(0) ** 1.25 * ramp(np.abs(angle), 2.0, 1.3)
        weights[skin_count:] = 1
        across = (x - outline.middle) / outline.half_width
        # Far from its edge a lid forgets the outline's every kink.
        opening = np.interp(x, outline.xs, (top - bottom).clip(0))
        bell = ramp(np.abs(across), 1.25, 0.2) * (top - bottom).max()
        self._openings = opening + (bell - opening) * ramp(distance, 1, 0.6 * reach) * (np.arange(len(x)) < skin_count)
        self._openings *= ramp(np.abs(across), 1.3, 1)
        self._parting = (1 - across**2).clip(0) * height / self._radius
        self._is_upper, self._weights = is_upper, weights * np.abs(sides) * ramp(np.abs(across), 1.3, 1)

    def _seal(self, surface: Surface, skin: int, ball: int) -> None:
        """Lids are polygons, which cut corners. They go on, and stand off, until no eyeball shows in a blink."""
        window = self._center[::2], 1.5 * self._radius, 0.2
        triangles = surface.triangles_of(skin)
        triangles = triangles[np.isin(triangles, self._rows).any(axis=1)]
        eyeball = View.of(surface.points, surface.triangles_of(ball), *window)
        was_open = eyeball.depth < View.of(surface.points, triangles, *window).depth
        blink = Pose.of(**{"upperLid" + self._side: 0.86, "lowerLid" + self._side: 0.14})
        for _ in range(_TRIES):
            offsets = self.offsets(surface.points, blink)
            shut, halfway = (View.of(surface.points + offsets * share, triangles, *window) for share in (1, 0.6))
            outside = np.isfinite(shut.depth) & (shut.depth < self._center[1])
            shows = eyeball.depth < shut.depth
            sinks_halfway = (eyeball.depth < halfway.depth) & (halfway.depth < eyeball.depth + 0.15 * self._radius)
            if (
                shows & was_open
            ).sum() <= _MOST_SHOWING * was_open.sum() and sinks_halfway.sum() < 0.04 * was_open.sum():
                break
            self._swell += 0.02 * self._radius
            self._overlap += 0.2 * bool((shows & ~outside).any())

    def offsets(self, points: Floats, pose: Pose) -> Floats:
        upper, lower, part, sideways, up = (
            pose[name + self._side] for name in ("upperLid", "lowerLid", "lidsPart", "gazeSide", "gazeUp")
        )
        offsets = np.zeros_like(points)
        if sideways or up:
            turn = rotations.to_matrix(rotations.from_angles(np.radians([sideways, up, 0])))
            offsets[self._ball] = (points[self._ball] - self._center) @ (turn - np.eye(3)).T
            offsets[self._rows] = (
                np.cross([0, 0, np.radians(sideways) * _LID_DRAG * 3], points[self._rows] - self._center)
                * (self._weights * ramp(self._parting, 0, 0.3))[:, np.newaxis]
            )
        if upper or lower or part:
            shares, closing = np.where(self._is_upper, upper, lower), max(upper + lower, 0)
            parted = np.where(self._is_upper, 0.8, 0.2) * (part + self._eye.is_shut * max(-upper, 0)) * self._parting
            closed = shares * (
                self._openings + closing * (2 * self._overlap / self._radius) * ramp(self._openings, 0, 0.08)
            )
            turns = (closed - parted) * np.where(self._is_upper, -1, 1) * self._weights
            angle, radius = self._polar(points[self._rows])
            swollen = radius + self._swell * closing**2 * ramp(np.abs(turns), 0, 0.25)
            offsets[self._rows, 1] += radius * np.cos(angle) - swollen * np.cos(angle + turns)
            offsets[self._rows, 2] += swollen * np.sin(angle + turns) - radius * np.sin(angle)
        return offsets


def _lash_sides(heights: Floats) -> Floats:
    """A row of lashes stays whole, even where it hangs past the middle of the eye. A ring around the eye parts."""
    share_above = float((heights > 0).mean())
    return np.tanh(heights) if 0.25 < share_above < 0.75 else np.full(len(heights), np.sign(share_above - 0.5))
