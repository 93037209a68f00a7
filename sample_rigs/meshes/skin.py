"""The skin: a grid over the skull, with edge loops let into it around the eyes and the mouth."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry import MIRROR, Floats, Indices, Part, bridge, circle, heading, xyz
from .form import Form

BLENDING_LOOPS = 2


@dataclass(frozen=True)
class Opening:
    """Edge loops that replace a window of the grid."""

    azimuths: tuple[float, float]
    elevations: tuple[float, float]
    loops: Callable[[Floats], tuple[Floats, list[str]]]
    """From angles around it: (rings, angles, 3), outermost first, and a material for each band between them."""

    def mirrored(self) -> "Opening":
        def loops(angle: Floats) -> tuple[Floats, list[str]]:
            rings, materials = self.loops(angle)
            return rings * MIRROR, materials

        return Opening((-self.azimuths[0], -self.azimuths[1]), self.elevations, loops)


def skin(form: Form, left: Floats, elevations: Floats, eye: Opening, mouth: Opening, drops: Floats | float = 0) -> Part:
    """The grid lies where rays leave the form. `left` are their azimuths from 0 to 180 degrees.

    The rays of each row start `drops` below the middle of the head, which lets the lowest ones reach down a neck.
    """
    azimuths = np.concatenate([-left[-2:0:-1], left])
    grid = np.arange(len(elevations) * len(azimuths)).reshape(len(elevations), -1)
    points = form.along(xyz(0, 0, -np.reshape(drops, (-1, 1))), heading(azimuths, elevations[:, None])).reshape(-1, 3)
    openings = eye, eye.mirrored(), mouth
    windows = [_window(grid, azimuths, elevations, opening) for opening in openings]

    quads = bridge(grid)
    for window in windows:
        quads = quads[~np.isin(quads, window).all(axis=1)]
    materials = ["Skin"] * len(quads)

    loose = []
    for opening, window in zip(openings, windows, strict=True):
        border = _border(window)
        rings, bands = opening.loops(circle(len(border)))
        blend = np.linspace(points[border], rings[0], BLENDING_LOOPS + 2)[1:-1]
        added = np.concatenate([blend, rings]).reshape(-1, 3)
        loops = np.concatenate([border, len(points) + np.arange(len(added))]).reshape(-1, len(border))
        points = np.concatenate([points, added])
        is_mirrored = opening.azimuths[1] < opening.azimuths[0]
        quads = np.concatenate([quads, bridge(loops)[:, :: -1 if is_mirrored else 1]])
        materials += [band for band in ["Skin"] * (BLENDING_LOOPS + 1) + bands for _ in border]
        loose.append(loops[: BLENDING_LOOPS + 1].ravel())

    # The grid next to each window gives way too, or the change in spacing would show as a crease.
    ringed = np.concatenate(loose)
    nearby = quads[np.isin(quads, ringed).any(axis=1)]
    points = _relaxed(form, points, quads, np.union1d(ringed, nearby[nearby < grid.size]))
    used, renumbered = np.unique(quads, return_inverse=True)
    return Part(points[used], renumbered.reshape(-1, 4), materials)


def _window(grid: Indices, azimuths: Floats, elevations: Floats, opening: Opening) -> Indices:
    """A block of the grid. Its rows are odd in number, so that a point lies level with each corner of the opening."""
    first, last = (int(np.abs(azimuths - azimuth).argmin()) for azimuth in opening.azimuths)
    chin = int(elevations.argmin())  # The rows before it are the neck's.
    bottom, top = (chin + int(np.abs(elevations[chin:] - elevation).argmin()) for elevation in opening.elevations)
    step = 1 if last > first else -1
    return grid[bottom : top + 1 - (top - bottom) % 2, first : last + step : step]


def _border(window: Indices) -> Indices:
    """The points around a window, from the middle of its last column and over the top."""
    loop = np.concatenate([window[:-1, -1], window[-1, :0:-1], window[:0:-1, 0], window[0, :-1]])
    return np.roll(loop, -(len(window) // 2))


def _relaxed(form: Form, points: Floats, quads: Indices, loose: Indices) -> Floats:
    """Even out the `loose` points over the skull, which rounds off the corners of the windows."""
    ends = np.stack([quads, np.roll(quads, 1, axis=1)], axis=-1).reshape(-1, 2)
    edges = np.concatenate([ends, ends[:, ::-1]])
    neighbors = np.bincount(edges[:, 0], minlength=len(points))[loose, None]
    relaxed = points.copy()
    for _ in range(12):
        total = np.zeros_like(points)
        np.add.at(total, edges[:, 0], relaxed[edges[:, 1]])
        relaxed[loose] = (relaxed[loose] + total[loose] / neighbors) / 2
    relaxed[loose] = form.toward(relaxed[loose])
    return relaxed
