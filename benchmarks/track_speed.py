"""Tracking a video, beside a bare MediaPipe loop over it. Each runs as a command, from start to exit."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from .harness import DATA

MODEL = DATA / "mediapipe/face_landmarker.task"
VIDEO = DATA / "video/expressions_pexels.mp4"
_BARE_LOOP = """
import sys, cv2, mediapipe as mp
from mediapipe.tasks.python import BaseOptions, vision
options = vision.FaceLandmarkerOptions(BaseOptions(sys.argv[2]), vision.RunningMode.VIDEO,
    output_face_blendshapes=True, output_facial_transformation_matrixes=True)
video, frame = cv2.VideoCapture(sys.argv[1]), 0
with vision.FaceLandmarker.create_from_options(options) as task:
    while (read := video.read())[0]:
        image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB))
        task.detect_for_video(image, (frame := frame + 1) * 42)
"""


def run(*arguments: str | Path) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    start = perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    with TemporaryDirectory() as folder:
        for repeats in (1, 6):
            video = Path(folder, f"{repeats}.mp4")
            copying = ["ffmpeg", "-v", "error", "-stream_loop", str(repeats - 1), "-i", VIDEO, "-c", "copy", video]
            subprocess.run(copying, check=True)  # type: ignore[arg-type]
            bare, bare_memory = run("-c", _BARE_LOOP, video, MODEL)
            ours, memory = run(
                "-m", "facecap_addon", "track", video, "-o", video.with_suffix(".take"), "--model", MODEL
            )
            print(
                f"{472 * repeats} frames: {ours:.1f} s, {ours / bare:.2f} times the bare loop's {bare:.1f} s;", end=""
            )
            print(f" {memory:.0f} MB against {bare_memory:.0f} MB")


if __name__ == "__main__":
    main()
