"""The VMC protocol's expressions, head and eyes. Sides are the avatar's own."""

from math import isfinite
from typing import Any

import numpy as np

from ...core import rotations
from ...core.names import WEIGHT_NAMES
from ...core.streams import Floats
from ...core.vocabularies import VRM
from . import osc
from .protocol import Decoder, Malformed, Reading, named, numbers

_VRM_0_NAMES = {"a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "blink_l": "blinkLeft", "blink_r": "blinkRight"}
_VRM_0_MOODS = {"joy": "happy", "sorrow": "sad", "fun": "relaxed"}
_PRESETS = {name.lower(): name for name in VRM} | _VRM_0_NAMES | _VRM_0_MOODS
_BONES = ("Neck", "Head", "LeftEye", "RightEye")


class Vmc(Decoder):
    label = "VMC"

    def __init__(self) -> None:
        self._weights: dict[str, float] = {}
        self._bones: dict[str, Floats] = {}
        self._stamp: float | None = None
        self._tracking = True
        self._applies = self._head_is_unsent = False

    def decode(self, packet: bytes, arrival: float) -> list[Reading]:
        readings, complete = [], False
        for address, arguments in osc.messages(packet, ("/VMC/",)):
            match address.removeprefix("/VMC/Ext/"), arguments:
                case "Blend/Val", [str(name), *values]:
                    if channel := _PRESETS.get(name.lower()) or WEIGHT_NAMES.get(name):
                        self._weights[channel] = float(numbers(values, 1)[0])
                case "Blend/Apply", _:
                    complete = self._applies = True
                case "Bone/Pos", [str(name), *values] if name in _BONES:
                    # A sender without expressions never ends a frame, so a second head does.
                    if name == "Head" and self._head_is_unsent and not self._applies:
                        readings.append(self._frame(arrival))
                    self._bones[name] = osc.rotation(values[3:])
                    self._head_is_unsent |= name == "Head"
                case "T", _:
                    self._stamp = _seconds(arguments)
                case "OK", [_, _, _, tracking, *_]:
                    self._tracking = tracking != 0
        return [*readings, self._frame(arrival)] if complete else readings

    def _frame(self, arrival: float) -> Reading:
        reading = Reading(stamp=self._stamp, arrival=arrival)
        self._stamp, self._head_is_unsent = None, False
        if not self._tracking:
            return reading
        reading.face = dict(self._weights)
        if "Head" in self._bones:
            reading.head = rotations.multiply(
                self._bones.get("Neck", np.array(rotations.IDENTITY)), self._bones["Head"]
            )
        for side in ("Left", "Right"):
            if (eye := self._bones.get(f"{side}Eye")) is not None:
                reading.face |= named((f"eyeYaw{side}", f"eyePitch{side}"), rotations.to_angles(eye)[:2])
        return reading


def _seconds(arguments: list[Any]) -> float:
    if not (arguments and isinstance(arguments[0], int | float) and isfinite(arguments[0])):
        raise Malformed
    return float(arguments[0])
