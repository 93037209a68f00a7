"""An hour of samples through the recorder, as fast as it takes them."""

import tracemalloc
from pathlib import Path

import numpy as np

from facecap_addon.capture.recorder import Recorder, Recording
from facecap_addon.core.channels import ARKIT
from facecap_addon.core.streams import FACE, Stream

_RATE = 60


def report(folder: Path) -> None:
    recorder, held = Recorder(Recording(str(folder / "hour.take"), 0)), {}
    tracemalloc.start()
    for minute in range(60):
        for time in (minute * 60 + np.arange(60 * _RATE) / _RATE).tolist():
            recorder.add([Stream.sample(FACE, ARKIT, time, np.zeros(len(ARKIT)))], time)
        held[minute + 1] = tracemalloc.get_traced_memory()[0] / 1024
    tracemalloc.stop()
    recorder.close()
    print(f"Recording holds {held[1]:.0f} kB after a minute, and {held[60]:.0f} kB after an hour")
