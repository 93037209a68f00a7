"""From any take to a file of ours."""

from pathlib import Path
from typing import Any

from ..core.errors import FaceCapError
from ..core.files import AnyPath, refuse_overwriting
from ..pipeline.offline import finished_take
from ..pipeline.performance import Tuning
from . import take_file
from .documents import chosen_calibration
from .reading import read_options
from .takes import read_take, write_take


def convert_take(
    path: AnyPath,
    output: AnyPath,
    *,
    calibration: AnyPath = "none",
    smoothing: float = 0,
    format: str = "",
    **reading: Any,
) -> list[str]:
    """Write a take as `.csv` or `.take`, and return the warnings. `calibration` is "none", "auto" or a file."""
    path, output = Path(path), Path(output)
    refuse_overwriting(output, [path])
    tuning = Tuning(chosen_calibration(calibration), smoothing)
    take = read_take(path, read_options(**reading))
    if tuning.calibration.method != "NONE" or smoothing:
        if output.suffix.lower() == take_file.SUFFIX:
            raise FaceCapError(f"{output}: A .take is always raw. Leave out calibration and smoothing, or write .csv")
        take = finished_take(take, tuning)
    write_take(take, output, format)
    return list(take.warnings)
