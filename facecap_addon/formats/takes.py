"""Reads any take, whose format is recognized from its content, and writes the formats that we offer."""

from collections.abc import Callable
from pathlib import Path

from ..core.errors import FaceCapError, about_file
from ..core.files import written_whole
from ..core.take import Take
from . import face_csv, take_file
from .reading import ReadOptions, TakeInput

MAX_FILE_BYTES = 8 << 30
READERS = (take_file, face_csv)
"""Each has a NAME, and a read() that gives None for a file of another format."""
WRITERS = {".take": take_file.write, ".csv": face_csv.write}


def read_take(path: Path, options: ReadOptions | None = None) -> Take:
    with about_file(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FaceCapError(f"A take may have up to {MAX_FILE_BYTES >> 30} GB. Check that this is the right file")
        source = TakeInput(path.read_bytes(), options or ReadOptions())
        for reader in READERS:
            if take := reader.read(source):
                return take
        known = ", ".join(reader.NAME for reader in READERS)
        raise FaceCapError(f"This is not a take that FaceCap knows. Choose one of these, with text in UTF-8: {known}")


def writer_for(path: Path) -> Callable[[Take, Path], None]:
    if path.suffix.lower() not in WRITERS:
        raise FaceCapError(f"{path}: A face take is written as .csv or .take. For a rig's .bvh, use bake")
    return WRITERS[path.suffix.lower()]


def write_take(take: Take, path: Path) -> None:
    writer = writer_for(path)
    with written_whole(path) as scratch:
        writer(take, scratch)
