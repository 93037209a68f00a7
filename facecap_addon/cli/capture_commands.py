"""The commands that make takes."""

from argparse import Namespace
from typing import Any

from ..capture.bridge import new_pairing_code
from ..capture.headless import record_take, serve_bridge
from ..capture.tracking import track_files
from ..core.corrections import Corrections
from ..core.progress import finish
from ..sources.base import SourceSettings
from ..sources.camera import installation
from .options import corrections_in, outputs_for
from .output import Percent, progress, say, warn


def _tracker_in(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("tracker", "face_model", "prior")}


def record(options: Namespace) -> None:
    """Record a take without Blender."""
    settings = SourceSettings(
        options.source,
        host=options.host,
        port=options.port,
        code=options.code,
        path=options.take,
        loop=options.loop,
        vertices=options.vertices,
        bind=options.bind,
        body=options.body,
        camera=options.camera,
        keep_video=options.keep_video,
        model=options.model,
        face=options.face,
        keep_depth=options.keep_depth,
        **_tracker_in(options),
    )
    take = record_take(
        settings,
        options.output,
        options.seconds or 0,
        say,
        progress,
        Corrections(**corrections_in(options)),
        options.subject,
    )
    say(f"Wrote {options.output}: {len(take.main_stream)} samples, {take.duration:.2f} s")


def bridge(options: Namespace) -> None:
    """Serve this computer's Kinect to Blender on another."""
    settings = SourceSettings(
        options.source,
        path=options.take,
        loop=options.loop,
        vertices=options.vertices,
        body=options.body,
        **_tracker_in(options),
    )
    code = "".join((options.code or "").split()) or new_pairing_code()
    serve_bridge(settings, options.bind, options.port, code, say, progress, preview=options.preview)


def track(options: Namespace) -> None:
    """Turn videos, pictures, folders of pictures or RGB-D folders into takes."""
    inputs = dict(zip(outputs_for(options.inputs, options.output, ".take"), options.inputs, strict=True))
    chosen = {name: getattr(options, name) for name in ("model", "fps", "face", "vertices", "face_model", "prior")}
    warn(
        track_files(
            inputs, Percent(), calibration=options.calibration or "none", smoothing=options.smoothing or 0, **chosen
        )
    )
    for output in inputs:
        say(f"Wrote {output}")


def model(options: Namespace) -> None:
    """Download the face model that cameras and video need, or install it from a file."""
    if options.file:
        installation.install_face_model(options.file)
    else:
        finish(installation.downloading_model(), Percent())
    say(f"Wrote {installation.installed_model()}")
