"""Runs Windows Python under Wine in front of the stand-in Kinect."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

WINE_DIR = Path(os.environ.get("FACECAP_WINE_DIR") or Path.home() / ".cache" / "facecap-wine")
BLENDER = WINE_DIR / "blender"
"""The Windows wheels of bpy and numpy."""
PACKAGES = WINE_DIR / "packages"
"""What the zip would bundle."""
DRIVERS = Path(__file__).parent / "drivers"

CLEAN_REPORT = {"open": False, "live": {}, "faults": []}
TIMEOUT_SECONDS = 240


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Stage:
    """One installation of the stand-in SDK, and one performance in front of it. See standin/stage.cpp for scripts."""

    def __init__(self, folder, face_library, recording):
        self.folder = folder
        sdk = folder / "Kinect SDK é"
        self.face_library = sdk / "Redist" / "Face" / "x64" / face_library.name
        self.database = self.face_library.with_name("NuiDatabase")
        self.database.mkdir(parents=True)
        for name in ("FaceAlignmentColor27.bin", "Tracker.bin"):
            (self.database / name).write_text("stand-in")
        shutil.copy(face_library, self.face_library)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.environment = inherited | {
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(WINE_DIR / "prefix"),
            "WINEDEBUG": "-all",
            # Wine's own C runtime lacks functions that bpy needs.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
            "KINECTSDK20_DIR": windows_path(sdk),
            "KINECT_STANDIN_DIR": windows_path(folder),
            "KINECT_STANDIN_UNITS": windows_path(recording),
        }
        self.script()

    def script(self, *lines):
        (self.folder / "script.txt").write_text("\n".join([*lines, "signal finished"]))

    def uninstall(self, library):
        self.environment["WINEDLLOVERRIDES"] += f";{library}=d"

    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def output(self):
        return (self.folder / "output.txt").read_text(errors="replace")

    @contextmanager
    def python(self, *arguments, path):
        """A running Windows Python that can import from the folders in `path` and from no others."""
        command = ["wine", WINE_DIR / "python" / "python.exe", *map(str, arguments)]
        environment = self.environment | {"PYTHONPATH": ";".join(map(windows_path, path))}
        # Under Wine, Python cannot start with a file as its output, so a pipe stands between them.
        with (self.folder / "output.txt").open("w") as output:
            copier = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=output)
        with copier.stdin as pipe:
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
            )
        try:
            yield process
        finally:
            for started in (process, copier):
                started.kill()
                started.wait()
            print(self.output())  # Shown when the test fails.

    def run(self, driver, *arguments, path, options=()):
        """Run a script from drivers/ to its end, and return the result.json that it writes."""
        with self.python(*options, windows_path(DRIVERS / driver), *arguments, path=path) as process:
            assert process.wait(TIMEOUT_SECONDS) == 0
        return json.loads((self.folder / "result.json").read_text())
