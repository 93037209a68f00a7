"""Real Kinect v1 frames of the Biwi data set, with their head poses."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from facecap_addon.core import rotations
from facecap_addon.core.streams import Floats
from facecap_addon.solve.depth.camera import Depth, Intrinsics

_TO_OUR_AXES = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


class BiwiFrame(NamedTuple):
    depth: Depth
    rotation: Floats
    position: Floats
    """(3,), meters."""
    color_file: Path


def read_camera(path: Path) -> tuple[Intrinsics, Floats, Floats]:
    """With the (3, 3) turn and the (3,) shift in meters from the depth camera to this one, in our axes."""
    numbers = np.array(path.read_text().split(), float)
    fx, _, cx, _, fy, cy = numbers[:6].tolist()
    turn = _TO_OUR_AXES @ numbers[13:22].reshape(3, 3) @ _TO_OUR_AXES.T
    return Intrinsics(int(numbers[25]), int(numbers[26]), fx, fy, cx, cy), turn, _TO_OUR_AXES @ numbers[22:25] / 1000


def read_biwi(folder: Path) -> tuple[Intrinsics, list[BiwiFrame]]:
    frames = []
    for path in sorted(folder.glob("*_depth.bin")):
        stem = path.name.removesuffix("depth.bin")
        pose = np.array((folder / f"{stem}pose.txt").read_text().split(), float).reshape(4, 3)
        rotation = rotations.from_matrix(_TO_OUR_AXES @ pose[:3] @ _TO_OUR_AXES.T)
        frames.append(BiwiFrame(_read_depth(path), rotation, _TO_OUR_AXES @ pose[3] / 1000, folder / f"{stem}rgb.png"))
    return read_camera(folder / "depth.cal")[0], frames


def _read_depth(path: Path) -> Depth:
    content = path.read_bytes()
    width, height = np.frombuffer(content, "<i4", 2).tolist()
    depth, pixel, offset = np.zeros(width * height, np.uint16), 0, 8
    while pixel < len(depth):
        empty, filled = np.frombuffer(content, "<i4", 2, offset).tolist()
        depth[pixel + empty : pixel + empty + filled] = np.frombuffer(content, "<i2", filled, offset + 8)
        pixel, offset = pixel + empty + filled, offset + 8 + 2 * filled
    return depth.reshape(height, width)
