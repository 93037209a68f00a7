"""Run by a Python that has only bpy: tries the small zip, installs the webcam zip over it, and tracks a video."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

import bpy

version, small_zip, webcam_zip, model, video, folder = sys.argv[1:]
assert bpy.app.version_string.startswith(version)


def install(archive):
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    return import_module("bl_ext.user_default.facecap_addon.api")


api = install(small_zip)
assert not any(map(find_spec, ("facecap_addon", "mediapipe", "cv2", "matplotlib")))
try:
    api.track(video, f"{folder}/refused.csv", model=model)
except api.FaceCapError as error:
    print(error, flush=True)

api = install(webcam_zip)
api.install_face_model(model)
assert api.track(video, f"{folder}/tracked.csv") == []
bpy.ops.facecap.add_sample()
bpy.context.scene.facecap.takes_folder = folder
assert bpy.ops.facecap.track(filepath=video) == {"FINISHED"}
assert len(api.active_performer().takes) == 1
assert bpy.ops.facecap.bake() == {"FINISHED"}
assert not {"mediapipe", "cv2"} & set(sys.modules), "Blender itself must not load them"
os._exit(0)
