"""All of a character's meshes as one surface: seams welded, loose parts numbered, distances measured along it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..core.errors import FaceCapError
from ..core.streams import Floats, Indices
from ..core.vectors import unit

MAX_VERTICES = 3_000_000
_SAME_PLACE = 1e-6
"""Of the whole mesh's size."""


@dataclass(frozen=True, eq=False)
class Surface:
    points: Floats
    """(vertices, 3)."""
    triangles: Indices
    """(triangles, 3)."""
    parts: Indices
    """(vertices,): the number of each one's loose part."""
    originals: Indices
    """For each vertex of the meshes, the one here that stands for it."""

    @classmethod
    def of(cls, points: Floats, triangles: Indices) -> Self:
        if len(points) > MAX_VERTICES:
            raise FaceCapError(
                f"A head may have up to {MAX_VERTICES:,} vertices. Rig a lighter copy, or the head alone"
            )
        if not len(triangles) or not np.isfinite(points).all() or not np.ptp(points, axis=0).all():
            raise FaceCapError("This is not a head: it has no volume. Choose the meshes of a head")
        kept, originals = np.unique(_welded(points, triangles), return_inverse=True)
        triangles = originals[triangles]
        return cls(points[kept].astype(float), triangles, _loose_parts(len(kept), triangles), originals)

    def at(self, points: Floats) -> Self:
        return replace(self, points=points)

    def triangles_of(self, *parts: int) -> Indices:
        return self.triangles[np.isin(self.parts[self.triangles[:, 0]], parts)]

    @cached_property
    def members(self) -> list[Indices]:
        """Each part's vertices."""
        return np.split(np.argsort(self.parts, kind="stable"), np.bincount(self.parts).cumsum()[:-1])

    @cached_property
    def _links(self) -> tuple[Indices, Indices, Floats]:
        """Where each vertex's neighbors start, the neighbors, and how far they are."""
        count, sides = len(self.points), _sides(self.triangles)
        keys = np.unique(np.concatenate([sides @ (count, 1), sides @ (1, count)]))
        starts, ends = np.divmod(keys, count)
        lengths = np.linalg.norm(self.points[starts] - self.points[ends], axis=1)
        return np.searchsorted(starts, np.arange(count + 1)), ends, lengths

    def distances(self, sources: Indices, head_starts: Floats, reach: float) -> Floats:
        """(vertices,): along edges from the nearest source, which may start above 0; `reach` where it is farther."""
        firsts, neighbors, lengths = self._links
        found = np.full(len(self.points), float(reach))
        np.minimum.at(found, sources, head_starts)
        front = np.unique(sources)
        while len(front):
            counts = firsts[front + 1] - firsts[front]
            links = np.repeat(firsts[front] - counts.cumsum() + counts, counts) + np.arange(counts.sum())
            offered, to = np.repeat(found[front], counts) + lengths[links], neighbors[links]
            better = offered < found[to] - 1e-6
            np.minimum.at(found, to[better], offered[better])
            front = np.unique(to[better])
        return found


def vertex_normals(points: Floats, triangles: Indices) -> Floats:
    first, second, third = points[triangles.T]
    areas = np.repeat(np.cross(second - first, third - first), 3, axis=0)
    return unit(np.column_stack([np.bincount(triangles.ravel(), axis, len(points)) for axis in areas.T]))


def joined(parts: Iterable[Indices]) -> Indices:
    """The vertices of any number of parts, even of none."""
    return np.concatenate([np.empty(0, int), *parts])


def _sides(triangles: Indices) -> Indices:
    return np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1).reshape(-1, 2).astype(np.int64)


def _welded(points: Floats, triangles: Indices) -> Indices:
    """Each vertex's twin. Only open edges are welded, so lips that touch stay apart."""
    keys, counts = np.unique(np.sort(_sides(triangles), axis=1) @ (len(points), 1), return_counts=True)
    open_ones = np.unique(np.divmod(keys[counts == 1], len(points)))
    cells = np.rint((points[open_ones] - points.min(axis=0)) / (np.ptp(points, axis=0).max() * _SAME_PLACE))
    _, firsts, groups = np.unique(
        cells.astype(np.int64) @ (1 << 42, 1 << 21, 1), return_index=True, return_inverse=True
    )
    twins = np.arange(len(points))
    twins[open_ones] = open_ones[firsts][groups]
    return twins


def _loose_parts(count: int, triangles: Indices) -> Indices:
    roots, (first, second) = np.arange(count), _sides(triangles).T
    while (apart := roots[first] != roots[second]).any():
        first, second = first[apart], second[apart]
        np.minimum.at(roots, np.maximum(roots[first], roots[second]), np.minimum(roots[first], roots[second]))
        while ((jumped := roots[roots]) != roots).any():
            roots = jumped
    return np.unique(roots, return_inverse=True)[1]
