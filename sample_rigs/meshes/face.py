"""The skin: a grid over the skull, with edge loops let into it around the eyes and the mouth."""

from dataclasses import dataclass

import numpy as np

from ..geometry import MIRROR, Floats, Indices, Part, bridge, circle, smoothstep, spline, unit, xyz
from ..landmarks import MOUTH_CENTER, MOUTH_HALF_WIDTH, lid_margin, lip_line
from .skull import heading, skin_at, skin_toward

# Grid lines in degrees, close together on the face and far apart under the hair.
_LEFT_AZIMUTHS = spline(np.c_[[0, 9, 20, 35, 54, 80, 122, 180]], 39)[:, 0]
AZIMUTHS = np.concatenate([-_LEFT_AZIMUTHS[-2:0:-1], _LEFT_AZIMUTHS])
ELEVATIONS = spline(np.c_[[-89.9, -62, -48, -36, -26, -18, -9, 3, 16, 30, 50, 89.9]], 66)[:, 0]

BLENDING_LOOPS = 2


@dataclass(frozen=True)
class Opening:
    """Edge loops that replace a window of the grid."""

    border: Indices  # the grid points around the window
    rings: Floats  # (rings, len(border), 3), outermost first
    materials: list[str]  # one for each band between rings


def face() -> Part:
    grid = np.arange(len(ELEVATIONS) * len(AZIMUTHS)).reshape(len(ELEVATIONS), -1)
    points = skin_toward(heading(AZIMUTHS, ELEVATIONS[:, None])).reshape(-1, 3)

    left_eye = _window(grid, (8, 49), (-15, 20))
    right_eye = _window(grid, (-8, -49), (-15, 20))
    mouth = _window(grid, (-24, 24), (-42, -27))
    eye_rings = _eye_rings(circle(len(_border(left_eye))))
    eye_materials = ["Skin"] * (len(eye_rings) - 1)
    openings = [
        Opening(_border(left_eye), eye_rings, eye_materials),
        Opening(_border(right_eye), eye_rings * MIRROR, eye_materials),
        _mouth(_border(mouth)),
    ]

    quads = bridge(grid)
    for window in (left_eye, right_eye, mouth):
        quads = quads[~np.isin(quads, window).all(axis=1)]
    materials = ["Skin"] * len(quads)

    loose = []
    for opening in openings:
        blend = np.linspace(points[opening.border], opening.rings[0], BLENDING_LOOPS + 2)[1:-1]
        added = np.concatenate([blend, opening.rings]).reshape(-1, 3)
        loops = np.concatenate([opening.border, len(points) + np.arange(len(added))]).reshape(-1, len(opening.border))
        points = np.concatenate([points, added])
        quads = np.concatenate([quads, bridge(loops)])
        materials += [band for band in ["Skin"] * (BLENDING_LOOPS + 1) + opening.materials for _ in opening.border]
        loose.append(loops[: BLENDING_LOOPS + 1].ravel())

    # The grid next to each window gives way too, or the change in spacing would show as a crease.
    ringed = np.concatenate(loose)
    nearby = quads[np.isin(quads, ringed).any(axis=1)]
    points = _relaxed(points, quads, np.union1d(ringed, nearby[nearby < grid.size]))
    used, renumbered = np.unique(quads, return_inverse=True)
    return Part(points[used], renumbered.reshape(-1, 4), materials, points[used])


def _window(grid: Indices, azimuths: tuple[float, float], elevations: tuple[float, float]) -> Indices:
    """A block of the grid. Its rows are odd in number, so that a point lies level with each corner of the opening."""
    first, last = (int(np.abs(AZIMUTHS - azimuth).argmin()) for azimuth in azimuths)
    bottom, top = (int(np.abs(ELEVATIONS - elevation).argmin()) for elevation in elevations)
    step = 1 if last > first else -1
    return grid[bottom : top + 1 - (top - bottom) % 2, first : last + step : step]


def _border(window: Indices) -> Indices:
    """The points around a window, from the middle of its last column and over the top."""
    loop = np.concatenate([window[:-1, -1], window[-1, :0:-1], window[:0:-1, 0], window[0, :-1]])
    return np.roll(loop, -(len(window) // 2))


def _eye_rings(angle: Floats) -> Floats:
    margin = lid_margin(angle)
    tangent = np.roll(margin, -1, axis=0) - np.roll(margin, 1, axis=0)
    outward = unit(xyz(tangent[:, 2], 0, -tangent[:, 0]))
    recess = margin - skin_at(margin[:, 0], margin[:, 2])
    lid_height = 4.0 + 4.5 * smoothstep(0, 0.9, np.sin(angle))

    rings = []
    for share in (1.0, 0.78, 0.56, 0.34, 0.14):
        x, _, z = (margin + outward * share * lid_height[:, None]).T
        rings.append(skin_at(x, z) + recess * smoothstep(1, 0, share))
    # The last two rings turn in to meet the eyeball, which gives the lids their thickness.
    return np.array([*rings, margin + xyz(0, 0.3, 0), margin + xyz(0, 1.5, 0), margin + xyz(0, 8, 0)])


def _mouth(border: Indices) -> Opening:
    angle = circle(len(border))
    across, rise = np.cos(angle), np.sin(angle)
    cupids_bow = 1 - 0.16 * np.exp(-((across / 0.16) ** 2))
    thickness = np.where(rise > 0, 5.4 * cupids_bow, 7.4) * rise * np.abs(rise) ** 0.6
    fullness = np.where(rise > 0, 3.0, 3.6) * rise**2

    def lip(share: float, bulge: float, tuck: float) -> Floats:
        x = (MOUTH_HALF_WIDTH + 1.2 * share**2) * across
        z = lip_line(x) + thickness * share + (0.004 + 0.6 * share**2) * rise
        return skin_at(x, z) + xyz(0, tuck - bulge * fullness, 0)

    seam = lip(0, 0, 1.6)

    def cavity(half_width: float, half_height: float, depth: float) -> Floats:
        x = half_width * across
        y = seam[:, 1] + depth
        flat = smoothstep(10, 40, depth)
        return xyz(x, y + flat * (MOUTH_CENTER[1] + depth - y), lip_line(x) + half_height * rise)

    skin = [lip(1.6, 0, 0), lip(1.25, 0.15, 0)]
    lips = [lip(1, 0.5, 0), lip(0.8, 0.85, 0.1), lip(0.55, 1, 0.2), lip(0.3, 0.9, 0.5), lip(0.1, 0.55, 1), seam]
    inside = [cavity(23.3, 1, 2), cavity(26, 6, 4), cavity(30, 16, 8), cavity(31, 20, 25), cavity(24, 14, 44)]
    rings = np.array([*skin, *lips, *inside, cavity(0.1, 0.1, 48)])
    return Opening(border, rings, ["Skin"] * len(skin) + ["Lips"] * len(lips) + ["Mouth"] * len(inside))


def _relaxed(points: Floats, quads: Indices, loose: Indices) -> Floats:
    """Even out the `loose` points over the skull, which rounds off the corners of the windows."""
    ends = np.stack([quads, np.roll(quads, 1, axis=1)], axis=-1).reshape(-1, 2)
    edges = np.concatenate([ends, ends[:, ::-1]])
    neighbors = np.bincount(edges[:, 0], minlength=len(points))[loose, None]
    relaxed = points.copy()
    for _ in range(12):
        total = np.zeros_like(points)
        np.add.at(total, edges[:, 0], relaxed[edges[:, 1]])
        relaxed[loose] = (relaxed[loose] + total[loose] / neighbors) / 2
    relaxed[loose] = skin_toward(relaxed[loose])
    return relaxed
