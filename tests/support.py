"""What tests in every folder share."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]


def require(condition, reason):
    """Skip where something is missing, except in CI, which must have everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def shared_file(name):
    """Third-party test data, read in place beside the checkout."""
    path = ROOT.parent / "shared" / "data" / name
    require(path.exists(), f"no test data at ../shared/data/{name}")
    return path


def write_csv(path, times, **columns):
    """A face CSV. A column is a list, a constant or a function of the times; NaN is an empty cell."""
    times = np.asarray(times, float)
    table = [times, *(np.broadcast_to(v(times) if callable(v) else v, times.shape) for v in columns.values())]
    rows = [",".join(repr(float(cell)) for cell in row).replace("nan", "") for row in zip(*table, strict=True)]
    path.write_text("\n".join([",".join(["time", *columns]), *rows]) + "\n")
    return path


def read_csv(path):
    """By numpy, not by our reader."""
    return np.genfromtxt(path, delimiter=",", names=True)


def wait_until(condition, step=lambda: None, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        step()
        time.sleep(0.005)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def facecap(*arguments):
    """The command line, in a process of its own."""
    command = [sys.executable, "-m", "facecap_addon", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=170)


@contextmanager
def listening(*arguments):
    """A command that is running, and has said that it is ready."""
    command = [sys.executable, "-m", "facecap_addon", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().startswith("Listening"), process.stderr.read()
            yield process
        finally:
            process.terminate()
