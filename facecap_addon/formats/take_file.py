"""Our own `.take`: a header block, then blocks of samples, appended as they come."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..core.corrections import Corrections
from ..core.errors import FaceCapError, about_file
from ..core.streams import Stream, join
from ..core.take import Take, make_take
from . import record
from .reading import TakeInput

NAME = "FaceCap take"
SUFFIX = ".take"
_SAMPLES_PER_BLOCK = 256
_BYTES_PER_BLOCK = 4 << 20


def header(meta: Mapping[str, Any]) -> bytes:
    return record.encode({"type": "header", "version": record.VERSION, "meta": dict(meta)})


def encode(take: Take) -> bytes:
    return b"".join(_blocks(take))


def _blocks(take: Take) -> Iterator[bytes]:
    yield header(take.meta)
    for stream in take.streams.values():
        # Fewer of a dense mesh, whose block would be larger than a reader accepts.
        step = min(_BYTES_PER_BLOCK // (stream.values[:1].nbytes + 1) + 1, _SAMPLES_PER_BLOCK)
        for start in range(0, len(stream), step):
            yield record.encode(stream.rows(slice(start, start + step)))


def write(take: Take, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(_blocks(take))


def is_empty(path: Path) -> bool:
    """True for a recording that has its header and nothing else."""
    with about_file(path):
        if path.stat().st_size > 1 << 20:
            return False
        return not any(isinstance(message, Stream) for message in record.decode(path.read_bytes()).messages)


def read(source: TakeInput) -> Take | None:
    if record.MARKER not in source.data[: 1 << 16]:
        return None
    decoded = record.decode(source.data)
    parts: dict[str, list[Stream]] = defaultdict(list)
    meta: dict[str, Any] = {}
    for message in decoded.messages:
        if isinstance(message, Stream):
            parts[message.name].append(message)
        elif message["type"] == "header":
            if message.get("version") != record.VERSION:
                raise FaceCapError("It was recorded by a newer FaceCap. Update FaceCap to open it")
            meta = message["meta"]
    warnings = []
    if decoded.damaged:
        warnings.append(f"{decoded.damaged} damaged bytes were skipped; the samples around them are kept")
    if decoded.consumed < len(source.data):
        warnings.append("The recording was cut off; everything before the cut is kept")
    # The samples are stored as they came, with the switches that were on beside them.
    corrections = Corrections(**meta.pop("corrections", {}))
    return make_take(map(join, parts.values()), NAME, meta, warnings).corrected(corrections)
