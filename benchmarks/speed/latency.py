"""From a packet's arrival to the shape key, under a timer of Blender's period."""

import socket
import struct
from pathlib import Path
from time import perf_counter, sleep

import bpy
import numpy as np

from facecap_addon import api
from facecap_addon.core.channels import ARKIT
from facecap_addon.core.network import LOOPBACK
from facecap_addon.ui.timer import PERIOD

from .live import plain_character

_PACKETS = 400


def _packet(frame: int, jaw: float) -> bytes:
    names = b"".join(struct.pack(">i", len(text)) + text for text in (b"device", b"subject"))
    values = [jaw * (name == "jawOpen") for name in ARKIT] + [0.1] * 9
    return b"\x06" + names + struct.pack(">ifiiB61f", frame, 0, 60, 1, 61, *values)


def report(_folder: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    performer, random = plain_character(), np.random.default_rng(0)
    performer.calibration.method, performer.smoothing = "NONE", 0
    key = performer.character.children[0].data.shape_keys.key_blocks["jawOpen"]
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind((LOOPBACK, 0))
        address = probe.getsockname()
    performer.source.kind, (performer.source.bind, performer.source.port) = "livelinkface", address
    api.connect(performer)
    while api.status(performer).code == "launching":
        api.tick()
    delays, start = [], perf_counter()
    with socket.socket(type=socket.SOCK_DGRAM) as phone:
        for index in range(_PACKETS):
            jaw = 0.25 + 0.5 * (index % 2)
            sleep(PERIOD + random.uniform(0, PERIOD))
            phone.sendto(_packet(int((perf_counter() - start) * 60), jaw), address)
            sent = perf_counter()
            while abs(key.value - jaw) > 0.01 and perf_counter() < sent + 1:
                sleep(-(perf_counter() - start) % PERIOD)
                api.tick()
            delays.append((perf_counter() - sent) * 1000)
    api.disconnect(performer)
    median, slow = np.percentile(delays, (50, 99))
    print(f"Packet to shape key: median {median:.1f} ms, 99% {slow:.1f} ms (target {PERIOD * 1000 + 2:.1f})")
