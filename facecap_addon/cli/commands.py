"""Each command gathers its options, calls the functions behind the panel, and reports."""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from .. import api
from ..core.errors import FaceCapError
from ..core.files import refuse_overwriting
from ..formats.documents import own_calibration
from ..formats.info import TakeInfo
from ..formats.reading import read_options
from ..formats.report import write_report
from ..formats.takes import read_take
from ..pipeline.calibration import Calibration
from ..pipeline.performance import Tuning
from .options import corrections_in, outputs_for
from .output import Percent, progress, quiet_blender, say, warn

_BAKE_OUTPUTS = (".blend", ".fbx", ".glb", ".bvh")


def demo(options: Namespace) -> None:
    """Bake a synthetic take onto the sample head, and write a .blend, an .fbx and a preview."""
    with quiet_blender():
        api.active_performer()  # Loads Blender, or says why it cannot.
        from ..scene.demo import make_demo

        written = make_demo(options.output.absolute(), progress)
    for path in written:
        say(f"Wrote {options.output / path.name}")


def _reading(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("rate", "timecode_base", "subject")} | corrections_in(options)


def info(options: Namespace) -> None:
    """Show a take's format, duration, rate, gaps and dead channels."""
    found = {str(path): api.take_info(path, **_reading(options)) for path in options.takes}
    if options.report:
        if len(options.takes) > 1:
            raise FaceCapError(f"{options.report}: A report is about one take. Give them one at a time")
        refuse_overwriting(options.report, options.takes)
        take = read_take(options.takes[0], read_options(**_reading(options)))
        write_report(take, Tuning(own_calibration(take) or Calibration()), options.takes[0].name, options.report)
    if options.json:
        described = [{"file": path, **asdict(one)} for path, one in found.items()]
        say(json.dumps(described if len(options.takes) > 1 else described[0], indent=1))
        return
    for path, one in found.items():
        _describe(path, one)


def _describe(path: str, found: TakeInfo) -> None:
    say(f"File:          {path}")
    lost = sum(end - start for start, end in found.gaps)
    say(f"Format:        {found.format}")
    say(f"Duration:      {found.duration:.2f} s")
    say(f"Samples:       {found.samples} at {found.rate:.2f} per second")
    say(f"Streams:       {', '.join(found.streams)} ({len(found.channels)} face channels)")
    say(f"Gaps:          {f'{len(found.gaps)}, {lost:.2f} s in all' if found.gaps else 'none'}")
    say(f"Dead channels: {', '.join(found.dead_channels) or 'none'}")
    for warning in found.warnings:
        say(f"Warning:       {warning}")


def convert(options: Namespace) -> None:
    """Write a take as a face CSV, a body's BVH or a .take."""
    outputs = outputs_for(options.takes, options.output, {"bvh": ".bvh", "obj": ""}.get(options.format, ".csv"))
    tuning: dict[str, Any] = {"calibration": options.calibration or "none", "smoothing": options.smoothing}
    for path, output in zip(options.takes, outputs, strict=True):
        refuse_overwriting(output, options.takes)
        warn(api.convert_take(path, output, format=options.format or "", fps=options.fps, **tuning | _reading(options)))
        say(f"Wrote {output}")


def bake(options: Namespace) -> None:
    """Map a rig, bake takes onto it from frame 1, and save or export it."""
    suffix = options.output.suffix.lower()
    if suffix not in _BAKE_OUTPUTS:
        raise FaceCapError(f"{options.output}: Cannot write this kind of file. Choose {', '.join(_BAKE_OUTPUTS)}")
    inputs = [*options.takes, options.body, None if suffix == ".blend" else options.rig]
    refuse_overwriting(options.output, filter(None, inputs))
    with quiet_blender():
        progress(f"Opening {options.rig}")
        performer = api.open_rig(options.rig)
        from ..scene.export import told_of_frames
        from ..scene.performers import scene_of
        from ..scene.rig_files import save_blend, set_fps

        scene = scene_of(performer)
        if options.mapping:
            api.load_mapping(performer, options.mapping)
        elif not performer.rows and not any(entry.bone for entry in performer.bones):
            progress("\n".join(api.auto_map(performer).lines()))
        if options.fps:
            set_fps(scene, options.fps)
        performer.start_frame, performer.use_punch = 1, False
        if options.smoothing == 0:
            performer.tolerance = 0  # Key reduction is clean-up too, unless it is asked for.
        for name in ("smoothing", "tolerance"):
            if getattr(options, name) is not None:
                setattr(performer, name, getattr(options, name))
        for path in [*options.takes, *filter(None, [options.body])]:
            api.add_take(performer, path, **_reading(options))
        # Adding to a Blender collection may move what was added before.
        listed = performer.takes[-len(options.takes) - bool(options.body) :]
        body = listed.pop() if options.body else None
        for entry in listed:
            api.pair_takes(entry, body)
        if len(listed) > 1 and suffix != ".blend":
            progress(f"Writing {len(listed)} clips to {options.output}")
            warn(warning for entry in filter(None, [*listed, body]) for warning in entry.warnings.splitlines())
            warn(api.export(performer, options.output, listed, calibration=options.calibration))
        else:
            for entry in listed:
                progress(f"Baking {entry.name}")
                result = api.bake(performer, entry, calibration=options.calibration)
                warn(result.warnings)
            scene.frame_start, scene.frame_end = result.frame_start, result.frame_end
            progress(f"Writing {options.output}")
            if suffix == ".blend":
                save_blend(options.output)
            else:
                with told_of_frames(Percent()):
                    warn(api.export(performer, options.output))
    say(f"Wrote {options.output}")
