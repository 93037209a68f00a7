"""Real faults, and what the system says is left after them. Linux only."""

import ctypes
import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from facecap_addon.core.streams import FACE
from facecap_addon.formats.takes import read_take

ROUNDS = int(os.environ.get("FACECAP_ROUNDS", 200))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and Linux's limits")

_CAPABILITIES_VERSION, _OVERRIDES_MODES = 0x20080522, 0b110


def unbroken_count(path):
    """The numbers in a recording of the `counting` take, which must have no hole."""
    numbers = read_take(path).streams[FACE].values[:, 0]
    assert (np.diff(numbers) == 1).all()
    return numbers


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def held():
    """This process's children, zombies included, and its open files and sockets."""
    children = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            children += [status.parent.name] * (f"\nPPid:\t{os.getpid()}\n" in status.read_text())
        except OSError:
            continue
    return sorted(children), len(list(Path("/proc/self/fd").iterdir()))


@contextmanager
def room_for(size, pid=0):
    """No file of that process can grow beyond `size` bytes. As on a full disk, the last write is a partial one."""
    import resource

    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def with_mode(folder, mode):
    """Root ignores modes, so this thread puts that privilege aside meanwhile."""
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective, sets[0] = sets[0], sets[0] & ~_OVERRIDES_MODES
    folder.chmod(mode)
    assert libc.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        libc.capset(header, sets)
        folder.chmod(0o700)
