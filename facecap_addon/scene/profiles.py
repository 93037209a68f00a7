"""A performer keeps one calibration for each device, since each reads the same face differently."""

import json
from typing import Any

from ..formats.documents import from_json, to_json
from ..pipeline.calibration import Calibration
from .performers import calibration_of, set_calibration

_SAME_DEVICE = {"bridge": "kinect"}


def device_of(performer: Any) -> str:
    return _SAME_DEVICE.get(performer.source.kind, performer.source.kind)


def follow_source(performer: Any) -> None:
    """Put away the calibration that was trained on another device, and bring out this one's."""
    trained_on, device = performer.calibration.device, device_of(performer)
    if trained_on in ("", device):
        return
    profile = performer.profiles.get(trained_on) or performer.profiles.add()
    profile.name, profile.data = trained_on, json.dumps(to_json(calibration_of(performer)))
    kept = performer.profiles.get(device)
    set_calibration(performer, from_json(Calibration, json.loads(kept.data)) if kept else Calibration())
    performer.calibration.device = device
