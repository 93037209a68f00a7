"""Runs inside the window that window_check.py opens: the panel from top to bottom, under the real modal timer."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import Any

import bpy

FOLDER = Path(__file__).parent
PACKAGE = "bl_ext.user_default.facecap_addon"
api, live = import_module(f"{PACKAGE}.api"), import_module(f"{PACKAGE}.scene.live")
context: Any = bpy.context
operators: Any = bpy.ops
Steps = Iterator[float]


def viewport() -> Any:
    return next(area for area in context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")


def sidebar() -> Any:
    return next(region for region in viewport().regions if region.type == "UI")


def press(operator: Any, **options: Any) -> None:
    with context.temp_override(window=context.window_manager.windows[0], area=viewport(), region=sidebar()):
        assert "CANCELLED" not in operator("EXEC_DEFAULT", True, **options), operator


def until(condition: Callable[[], object]) -> Steps:
    deadline = monotonic() + 60
    while not condition():
        assert monotonic() < deadline, "timed out"
        yield 0.02


def screenshot(name: str) -> Steps:
    """Blender's own screenshots are black on software OpenGL, so window_check.py takes them."""
    viewport().tag_redraw()
    yield 0.25
    (FOLDER / f"{name}.wanted").touch()
    yield from until((FOLDER / f"{name}.png").exists)


def key(name: str) -> float:
    return context.scene.objects["Face"].data.shape_keys.key_blocks[name].value


def every_panel(*only: str) -> Steps:
    """Draws each subpanel in a tab of its own, since a script cannot unfold one."""
    for panel in import_module(f"{PACKAGE}.ui.registration").CLASSES:
        if getattr(panel, "bl_parent_id", "") and panel.__name__[11:] in (only or [panel.__name__[11:]]):
            settings = {"bl_parent_id": "", "bl_options": set(), "bl_category": panel.__name__[11:]}
            alone = type(f"{panel.__name__}_alone", (panel.__base__,), {**vars(panel), **settings})
            del alone.bl_rna  # type: ignore[attr-defined]
            bpy.utils.register_class(alone)
            viewport().tag_redraw()
            yield 0.5
            sidebar().active_panel_category = settings["bl_category"]
            yield from screenshot(f"{'figure' if only else 'sub'}_{settings['bl_category']}")
            bpy.utils.unregister_class(alone)


def figure() -> Steps:
    """A body, live; then a bake from its button, which runs under a timer."""
    press(operators.facecap.add_sample, with_body=True)
    press(operators.facecap.connect)
    context.scene.facecap.stop_after = 2
    press(operators.facecap.record)
    yield from until(lambda: len(api.active_performer().takes))
    yield from screenshot("figure")
    yield from every_panel("body", "bones")
    press(operators.facecap.disconnect)
    with context.temp_override(window=context.window_manager.windows[0], area=viewport(), region=sidebar()):
        assert operators.facecap.bake("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from until(lambda: api.active_performer().character.animation_data)


def webcam() -> Steps:
    """With a video for a camera, where the test footage is at hand."""
    data, source = Path(os.environ["FACECAP_TEST_DATA"]), api.active_performer().source
    source.kind = "camera"
    yield from screenshot("no_model")
    if not data.exists() or import_module(f"{PACKAGE}.sources.camera.installation").missing_libraries():
        return
    video, count = str(data / "video/expressions_pexels.mp4"), len(api.active_performer().takes)
    press(operators.facecap.choose_model, filepath=str(data / "mediapipe/face_landmarker.task"))
    catalog = import_module(f"{PACKAGE}.capture.catalog").SOURCES
    catalog["camera"], source.path = replace(catalog["camera"], fields=("camera", "path")), video
    press(operators.facecap.connect)
    yield from until(lambda: key("mouthSmileLeft") > 0.5)
    yield from screenshot("webcam")
    press(operators.facecap.disconnect)
    with context.temp_override(window=context.window_manager.windows[0], area=viewport(), region=sidebar()):
        assert operators.facecap.track("INVOKE_DEFAULT", filepath=video) == {"RUNNING_MODAL"}
    running = import_module(f"{PACKAGE}.ui.long_work").LongOperator.running
    yield from until(lambda: next(iter(running.values())).share > 0.1)
    yield from screenshot("tracking")
    press(operators.facecap.cancel, work=next(iter(running)))
    yield from until(lambda: len(api.active_performer().takes) > count)
    source.path = ""


def session() -> Steps:
    viewport().spaces.active.show_region_ui = True
    yield 1
    sidebar().active_panel_category = "FaceCap"
    yield from screenshot("start")
    settings = context.scene.facecap
    settings.takes_folder, settings.countdown, settings.stop_after = str(FOLDER / "takes"), 1, 14

    press(operators.facecap.add_sample)
    press(operators.facecap.connect)
    yield from until(lambda: key("jawOpen") > 0.5)
    press(operators.facecap.capture_neutral)
    yield from screenshot("training")
    yield from until(lambda: len(api.active_performer().calibration.ranges))
    press(operators.facecap.reset_calibration)

    settings.play_timeline = True
    press(operators.facecap.record)
    yield from until(lambda: context.scene.frame_current > 10)
    bpy.data.objects["Sample"].name = "Renamed"
    press(operators.ed.undo_push, message="Rename")
    press(operators.ed.undo)
    yield from until(lambda: len(api.active_performer().takes))
    assert abs(api.active_performer().takes[0].duration - 14) < 0.2

    yield from until(lambda: not context.window_manager.windows[0].screen.is_animation_playing)
    settings.play_timeline = False
    press(operators.facecap.bake)
    press(operators.screen.animation_play)
    for _ in range(10):
        yield 0.2
        shown = next(iter(live.sessions.values())).performance.face
        assert abs(key("jawOpen") - shown.column("jawOpen")[-1]) < 1e-5, "the keys won against the live pose"
    press(operators.screen.animation_cancel)
    context.scene.facecap.stop_after = 0
    press(operators.facecap.record)
    yield from until(lambda: key("mouthFrownLeft") > 0.5)
    yield from until(lambda: min(key("mouthSmileLeft"), key("mouthSmileRight")) > 0.8)
    yield from screenshot("panel")

    yield from every_panel()
    sidebar().active_panel_category = "FaceCap"

    press(operators.facecap.disconnect)
    yield from until(lambda: not context.window_manager.windows[0].modal_operators)
    press(operators.facecap.export, filepath=str(FOLDER / "out.fbx"))
    yield from webcam()
    yield from figure()
    sidebar().active_panel_category = "FaceCap"
    api.active_performer().source.kind = "kinect"
    press(operators.facecap.connect)
    yield from until(lambda: not live.sessions)
    yield 1
    yield from screenshot("problem")
    source = api.active_performer().source
    source.kind, source.bind = "livelinkface", "127.0.0.1"
    press(operators.facecap.connect)
    yield 2
    yield from screenshot("phone")
    press(operators.facecap.disconnect)
    with context.temp_override(window=context.window_manager.windows[0], area=viewport(), region=sidebar()):
        operators.wm.call_panel(name="FACECAP_PT_mapping_presets")
        operators.facecap.edit_curve("INVOKE_DEFAULT")
    yield from screenshot("curve")

    source.kind = "replay"
    press(operators.facecap.connect)
    process = live.session_of(api.active_performer()).connection.process
    yield 1
    press(operators.preferences.addon_disable, module=PACKAGE)
    yield 0.5
    assert process.poll() is not None
    (FOLDER / "passed").touch()


def step(steps: Steps = session()) -> float:  # noqa: B008
    try:
        return next(steps)
    except StopIteration:
        pass
    except Exception:
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(0)


context.preferences.view.show_splash = False
context.preferences.view.smooth_view = 0
bpy.app.timers.register(step, first_interval=1, persistent=True)
