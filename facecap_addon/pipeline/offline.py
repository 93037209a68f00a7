"""The stages of a bake, which see the whole take: calibrate, filter without lag, resample, adapt."""

from dataclasses import replace

import numpy as np

from ..core import rotations
from ..core.streams import FACE, HEAD, Floats, Stream, head_stream
from ..core.take import Take, make_take
from ..core.vocabularies import mirrored
from .adapter import adapt
from .calibrator import FaceCalibrator, HeadCalibrator
from .live import measured_turns
from .one_euro import OneEuro
from .performance import Performance, Tuning


def frame_times(take: Take, fps: float) -> Floats:
    return np.arange(round((take.lead_in + take.duration) * fps) + 1) / fps - take.lead_in


def perform(take: Take, tuning: Tuning, times: Floats) -> Performance:
    """The finished take at the given times."""
    face, head = take.streams.get(FACE), None if take.head_is_off else take.streams.get(HEAD)
    return Performance(_face(face, tuning, times) if face else None, _head(head, tuning, times) if head else None)


def finished_take(take: Take, tuning: Tuning) -> Take:
    """The take with `tuning` applied to its own samples. Its gaps stay gaps."""
    raw = take.main_stream
    performance = perform(take, tuning, raw.times)
    streams = [performance.face] if performance.face else []
    if performance.head is not None:
        streams.append(head_stream(raw.times, performance.head))
    for stream in streams:
        stream.values[~raw.measured()] = np.nan
    return make_take(streams, take.format, take.meta, take.warnings)


def _face(raw: Stream, tuning: Tuning, times: Floats) -> Stream | None:
    raw = _without_absent_values(raw)
    if not raw.channels:
        return None
    values = FaceCalibrator(raw.channels, tuning.calibration).whole(raw.values)
    values = _interpolate(times, raw.times, _smooth(raw.times, values, tuning.smoothing))
    face = replace(raw, times=times, values=values)
    return adapt(mirrored(face) if tuning.mirror else face)


def _head(raw: Stream, tuning: Tuning, times: Floats) -> Floats | None:
    known_times, turns = measured_turns(raw)
    if not len(turns):
        return None
    turns = rotations.continuous(HeadCalibrator(tuning.calibration).whole(turns))
    turns = rotations.normalized(_interpolate(times, known_times, _smooth(known_times, turns, tuning.smoothing)))
    return turns * rotations.MIRROR if tuning.mirror else turns


def _without_absent_values(face: Stream) -> Stream:
    """Drop the samples and channels that measured nothing, and bridge single cells."""
    known = np.isfinite(face.values)
    if known.all():
        return face
    face = face.rows(known.any(axis=1)).without_absent_channels()
    for column in face.values.T:
        if not (known := np.isfinite(column)).all():
            column[:] = np.interp(face.times, face.times[known], column[known])
    return face


def _smooth(times: Floats, values: Floats, smoothing: float) -> Floats:
    """Forward and backward, so that the two lags cancel."""
    forward = OneEuro(smoothing)(times, values)
    return (forward + OneEuro(smoothing)(-times[::-1], values[::-1])[::-1]) / 2


def _interpolate(times: Floats, known_times: Floats, values: Floats) -> Floats:
    position = np.interp(times, known_times, np.arange(len(known_times)))
    before = position.astype(np.intp)
    after = np.minimum(before + 1, len(known_times) - 1)
    share = (position - before).astype(values.dtype)[:, np.newaxis]
    return values[before] + (values[after] - values[before]) * share
