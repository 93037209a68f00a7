"""Clips made from the real footage, by FFmpeg."""

import shutil
import subprocess

from tests.support import require, shared_file


def model():
    return shared_file("mediapipe/face_landmarker.task")


def real_video():
    return shared_file("video/expressions_pexels.mp4")


def ffmpeg(*arguments):
    """The last argument is the output, which is returned."""
    require(shutil.which("ffmpeg"), "FFmpeg is not installed")
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def clip(output, filters="null", start=0, frames=36, *options):
    return ffmpeg("-ss", start, "-i", real_video(), "-an", "-vf", filters, "-frames:v", frames, *options, output)
