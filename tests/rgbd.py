"""Simulated depth of a head that is turned to its own left and opens its mouth, and folders that hold it."""

import json
from functools import cache

import cv2
import numpy as np

from benchmarks.depth.simulator import KINECT, Sitter
from facecap_addon.core import rotations
from facecap_addon.core.channels import ARKIT
from tests.support import shared_file

YAW_DEGREES = 15
PLACE = np.array([0.1, 0.9, 0.03])
JAW = [0] * 6 + [0.2, 0.4, 0.6, 0.7, 0.7, 0.7]
MATRIX = [KINECT.fx, 0, 0, 0, KINECT.fy, 0, KINECT.cx, KINECT.cy, 1]


@cache
def depth_frames():
    shared_file("ict-facekit")
    sitter, turn = Sitter(3), rotations.from_angles(np.radians([YAW_DEGREES, 0, 0]))
    return np.array([sitter.depth(jaw * (np.array(ARKIT) == "jawOpen"), turn, PLACE) for jaw in JAW])


def write_intrinsics(folder, matrix=MATRIX, size=KINECT[:2]):
    fields = {"width": size[0], "height": size[1], "intrinsic_matrix": matrix}
    (folder / "intrinsic.json").write_text(json.dumps(fields))


def write_folder(folder, depths, colors=()):
    """By OpenCV, not by our writer."""
    for name, pictures in (("depth", depths), ("color", colors)):
        for number, picture in enumerate(pictures):
            (folder / name).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / name / f"{number}.png"), picture)
    write_intrinsics(folder)
    return folder
