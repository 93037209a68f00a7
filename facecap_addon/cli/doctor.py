"""Says what is installed and reachable, and what to do about what is not."""

import platform
from argparse import Namespace
from contextlib import closing
from importlib import import_module
from time import sleep

import numpy as np

from ..capture.connection import Connection
from ..core.clock import now
from ..core.errors import FaceCapError
from ..core.network import local_addresses
from ..sources.base import SourceSettings
from .kinect_checks import check_kinect
from .output import say

_KINECT_PATIENCE_SECONDS = 15
_LINUX_LIBRARIES = "libgl1 libsm6 libxi6 libxfixes3 libxrender1 libxkbcommon0 libxxf86vm1 libgomp1 libegl1 libgles2"


def doctor(options: Namespace) -> None:
    """Check what is installed and reachable."""
    if options.kinect or options.host:
        name = "bridge" if options.host else "kinect"
        if failed := check_kinect(SourceSettings(name, options.host, options.port, options.code, vertices=True)):
            raise FaceCapError(f"{failed} of the Kinect's checks did not pass. The lines above say what to do")
        return
    say(f"Python:          {platform.python_version()} on {platform.system()}, numpy {np.__version__}")
    say(f"Blender:         {_blender()}")
    say(f"Addresses:       {', '.join(local_addresses())}")
    say(f"Capture process: {_try_source('replay')}")
    say(f"Kinect:          {_try_source('kinect')}")
    say("                 With a sensor, `facecap doctor --kinect` takes you through five checks")
    say(f"Webcam:          {_try_source('camera')}")


def _blender() -> str:
    try:
        return import_module("bpy").app.version_string
    except ModuleNotFoundError:
        return "Not installed. Install FaceCap with its dependencies, on Python 3.11 or 3.13"
    except ImportError as error:
        return f"Does not load ({error}). On Debian or Ubuntu: sudo apt install {_LINUX_LIBRARIES}"


def _try_source(name: str) -> str:
    try:
        connection = Connection(SourceSettings(name))
    except FaceCapError as error:
        return str(error)
    with closing(connection):
        deadline = now() + _KINECT_PATIENCE_SECONDS
        while connection.status.code in ("launching", "starting") and now() < deadline:
            sleep(0.02)
            connection.poll()
        return "Works" if connection.status.code == "tracking" else str(connection.status)
