import subprocess
import sys

from tests.support import ROOT

ENABLE = """
import os, sys, types, bpy, facecap_addon
facecap_addon.register()
bpy.ops.wm.read_homefile()
bpy.context.scene.frame_set(2)
print(*(name for name, module in list(sys.modules.items()) if type(module) is types.ModuleType), flush=True)
os._exit(0)
"""


def test_starting_blender_runs_none_of_the_working_code():
    loaded = set(subprocess.check_output([sys.executable, "-c", ENABLE], cwd=ROOT, text=True).split())
    assert "facecap_addon.ui.live_panels" in loaded
    heavy = ("scene.live", "scene.bake", "capture.connection", "formats.takes", "autorig.rig", "solve.face.weights")
    assert loaded.isdisjoint(f"facecap_addon.{name}" for name in heavy)
