"""What enabling the add-on adds to Blender's start, once Python has compiled it."""

import os
import subprocess
import sys
from pathlib import Path

_ENABLE = """
import bpy, os, time
start = time.perf_counter()
import facecap_addon
facecap_addon.register()
print((time.perf_counter() - start) * 1000, flush=True)
os._exit(0)
"""


def report(folder: Path) -> None:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}
    runs = [subprocess.check_output([sys.executable, "-c", _ENABLE], env=environment) for _ in range(6)]
    first, *later = (float(output.split()[-1]) for output in runs)
    print(f"Enabling takes {min(later):.0f} ms (target 100), and {first:.0f} ms the very first time")
