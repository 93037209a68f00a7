"""What tracking pictures needs: two libraries, and a model that the user fetches once."""

import os
import platform
import sys
import zipfile
from contextlib import suppress
from hashlib import sha256
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

from ...core.errors import FaceCapError, about_file
from ...core.files import AnyPath, written_whole
from ...core.progress import Progress, Steps

MODEL_ADDRESS = (
    "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/face_landmarker.task"
)
MODEL_HASH = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff"
NO_MODEL = "The face model is missing. Press Download Face Model, run `facecap model`, or give its file with --model"

_MODEL_BYTES = 3_758_596
_MOST_BYTES = 64 << 20
_MODEL_PARTS = {"face_detector.tflite", "face_landmarks_detector.tflite", "face_blendshapes.tflite"}
_PATIENCE_SECONDS = 10
_ZIPS = {("win32", "amd64"): "Windows", ("linux", "x86_64"): "Linux", ("darwin", "arm64"): "macOS"}


def missing_libraries() -> str:
    """What to get; empty when they are there."""
    if find_spec("mediapipe") and find_spec("cv2"):
        return ""
    if find_spec("mediapipe"):
        return "Cameras and video need OpenCV, which Blender 4.3.0 does not install. Update Blender"
    if system := _ZIPS.get((sys.platform, platform.machine().lower())):
        return (
            f"Cameras and video need MediaPipe. In Blender, install FaceCap's webcam zip for {system} over this one; "
            "with pip, install FaceCap with its extra, [webcam]"
        )
    return "Cameras and video need MediaPipe, which is not made for this kind of computer. Use a phone as the source"


def installed_model() -> Path:
    """Where it is, or will be. Every Blender version and the command line share it."""
    usual = {"win32": "AppData/Local", "darwin": "Library/Application Support"}.get(sys.platform, ".local/share")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / usual) / "facecap" / "face_landmarker.task"


def ready_model(chosen: AnyPath | None = None) -> Path:
    """The model to use, once everything that it needs is there."""
    if missing := missing_libraries():
        raise FaceCapError(missing)
    if not chosen and not installed_model().is_file():
        raise FaceCapError(NO_MODEL)
    _check_model(path := Path(chosen or installed_model()))
    return path.absolute()


def optional_model(chosen: AnyPath | None = None) -> str:
    """For work that can do without: empty where none was chosen and none can be used."""
    return str(ready_model(chosen)) if chosen or (installed_model().is_file() and not missing_libraries()) else ""


def install_face_model(path: AnyPath) -> None:
    """Keep a copy of a `face_landmarker.task` for all later tracking."""
    _check_model(Path(path))
    _keep(Path(path).read_bytes())


def downloading_model(address: str = MODEL_ADDRESS) -> Steps[None]:
    remedy = f"Try again, or fetch {MODEL_ADDRESS} in a browser and choose that file"
    content = b""
    yield Progress(0, "Connecting")
    try:
        with urlopen(address, timeout=_PATIENCE_SECONDS) as response:
            while len(content) <= _MODEL_BYTES and (part := response.read(1 << 17)):
                content += part
                yield Progress(min(len(content) / _MODEL_BYTES, 1), "Downloading")
    except (OSError, HTTPException) as error:
        raise FaceCapError(f"The face model did not download ({getattr(error, 'reason', error)}). {remedy}") from error
    if sha256(content).hexdigest() != MODEL_HASH:
        raise FaceCapError(f"What came is not the face model, and was thrown away. {remedy}")
    _keep(content)


def _keep(content: bytes) -> None:
    with written_whole(installed_model()) as scratch:
        scratch.write_bytes(content)


def _check_model(path: Path) -> None:
    with about_file(path):
        if path.stat().st_size < _MOST_BYTES:
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as bundle:
                if set(bundle.namelist()) >= _MODEL_PARTS:
                    return
        raise FaceCapError("This is not the face model. Choose MediaPipe's face_landmarker.task")
