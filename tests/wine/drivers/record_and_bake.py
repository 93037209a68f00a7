"""Blender's side of a whole session, in the stand-in's folder: connect, tick, record, bake.

Run as `zip FILE` to install the extension and use its Kinect, or as `bridge PORT CODE`.
"""

import json
import os
import sys
import traceback
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from time import monotonic, sleep

import bpy
import numpy as np

PATIENCE_SECONDS = 120
BUNDLED = ("comtypes", "pykinect2")


def install(archive):
    assert not any(map(find_spec, ("facecap_addon", *BUNDLED))), "importable without the zip"
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    return import_module("bl_ext.user_default.facecap_addon.api")


def vertices():
    """Of every mesh with shape keys, as Blender would draw them."""
    graph = bpy.context.evaluated_depsgraph_get()
    parts = []
    for part in bpy.context.scene.objects:
        if part.type == "MESH" and part.data.shape_keys:
            evaluated = part.evaluated_get(graph).data.vertices
            parts.append(np.empty(3 * len(evaluated), np.float32))
            evaluated.foreach_get("co", parts[-1])
    return np.concatenate(parts)


def tick_until(api, performer, condition):
    deadline = monotonic() + PATIENCE_SECONDS
    while not condition():
        api.tick()
        status = api.status(performer)
        assert not status.fatal and monotonic() < deadline, status
        sleep(0.02)


def record(api, performer):
    """The stand-in sends its recording once the file `go` exists, and is then unplugged."""

    def shows(*codes):
        return api.status(performer).code in codes

    api.connect(performer)
    tick_until(api, performer, lambda: shows("no_body", "no_sensor"))
    api.start_recording(performer)
    Path("go").touch()
    tick_until(api, performer, lambda: shows("tracking"))
    # The news of the unplugging travels behind the last frame.
    tick_until(api, performer, lambda: Path("finished").exists() and shows("no_sensor"))
    live = vertices()
    api.stop_recording(performer)
    tick_until(api, performer, lambda: performer.takes)
    api.disconnect(performer)
    return live


def session(api, **source):
    scene = bpy.context.scene
    performer = api.add_sample_character()
    for name, value in source.items():
        setattr(performer.source, name, value)
    scene.facecap.countdown = 0
    scene.facecap.takes_folder = str(Path("takes").absolute())

    rest = vertices()
    live = record(api, performer)
    restored = vertices()
    baked = api.bake(performer)
    poses = []
    for frame in np.linspace(baked.frame_start, baked.frame_end, 10, dtype=int).tolist():
        scene.frame_set(frame)
        poses.append(vertices())
    return {
        "platform": sys.platform,
        "live_movement": float(np.abs(live - rest).max()),
        "left_behind": float(np.abs(restored - rest).max()),
        "baked_movement": float(np.ptp(poses, axis=0).max()),
        "baked_seconds": (baked.frame_end - baked.frame_start) * scene.render.fps_base / scene.render.fps,
    }


def main(route, *arguments):
    if route == "zip":
        result = session(install(*arguments), kind="kinect", vertices=True)
    else:
        port, code = arguments
        result = session(import_module("facecap_addon.api"), kind="bridge", host="127.0.0.1", port=int(port), code=code)
    Path("result.json").write_text(json.dumps(result))


try:
    main(*sys.argv[1:])
except Exception:
    traceback.print_exc()
    sys.stderr.flush()
    os._exit(1)
os._exit(0)  # bpy 4 can hang while it shuts down.
