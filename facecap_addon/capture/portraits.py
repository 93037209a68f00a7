"""Shows pictures to the landmark model, which runs in a capture process."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import numpy as np

from ..core.errors import FaceCapError
from ..core.progress import Progress, Steps
from ..core.streams import LANDMARKS, Floats, Picture
from ..sources.base import SourceSettings
from .tracking import Job, Outcome, tracking


def finding_landmarks(model: Path, pictures: list[Picture]) -> Steps[list[Floats | None]]:
    """For pictures of one size: each one's (landmarks, 3) in pixels, or None where it shows no face."""
    outcomes: list[Outcome] = []
    with TemporaryDirectory(prefix="facecap-") as folder:
        np.save(path := Path(folder) / "portraits.npy", np.array(pictures))
        job = Job(SourceSettings("portraits", path=str(path), model=str(model)), path.with_suffix(".take"))
        steps = tracking([job], outcomes.append)
        try:
            for progress in steps:
                yield Progress(progress.share, "Looking for the face")
                sleep(0.005)
        finally:
            steps.close()
    if problem := outcomes[0].problem:
        raise FaceCapError(problem.removeprefix(f"{path}: "))
    found = outcomes[0].take.streams[LANDMARKS] if outcomes[0].take else None
    by_number = dict(zip(np.rint(found.times).tolist(), found.values, strict=True)) if found else {}
    return [by_number.get(number) for number in range(len(pictures))]
