"""From ten minutes of CSV to a playing action. Each run has its own process, and so its own peak memory."""

import resource
import subprocess
import sys
from pathlib import Path
from time import process_time
from typing import Any

import bpy
import numpy as np

from facecap_addon import api
from facecap_addon.core.channels import ARKIT
from facecap_addon.formats import timecode
from facecap_addon.scene.actions import active_container, new_action, play

from ..harness import DATA, finish, keyed_mesh

FRAMES = 36_000
_RUNS = 3


def write_take(path: Path, frames: int) -> Path:
    """A real take's rows, to and fro."""
    header, *rows = (DATA / "livelinkface/take_24/recording.csv").read_text().splitlines()
    values = [row.partition(",")[2] for row in rows + rows[::-1]]
    with path.open("w") as file:
        file.write(header + "\n")
        file.writelines(f"{timecode.text(n / 60)},{values[n % len(values)]}\n" for n in range(frames))
    return path


def floor(mesh: Any, path: str) -> None:
    values = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(2, 2 + len(ARKIT)), dtype=np.float32)
    keys = mesh.data.shape_keys
    play(keys, new_action(keys, "Floor"))
    points = np.column_stack([np.arange(len(values)), values[:, 0]]).astype(np.float32)
    for name, column in zip(ARKIT, values.T, strict=True):
        curve = active_container(keys).fcurves.new(f'key_blocks["{name}"].value')
        points[:, 1] = column
        curve.keyframe_points.add(len(points))
        curve.keyframe_points.foreach_set("co", points.ravel())


def _run(case: str, path: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    mesh, scene.render.fps = keyed_mesh(ARKIT), 60
    if case != "floor":
        performer = api.add_performer(mesh)
        api.auto_map(performer)
        performer.tolerance *= case == "reduced"
    start = process_time()
    if case == "floor":
        floor(mesh, path)
    else:
        api.bake(performer, api.add_take(performer, path))
    scene.frame_set(2)
    print(process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def _measure(case: str, path: Path, runs: int = _RUNS) -> tuple[float, float]:
    """The least seconds and megabytes."""
    command = [sys.executable, "-m", __name__, case, str(path)]
    outputs = (subprocess.run(command, capture_output=True, text=True, check=True).stdout for _ in range(runs))
    seconds, megabytes = np.array([output.split()[-2:] for output in outputs], float).min(axis=0)
    return seconds, megabytes


def report(folder: Path) -> None:
    take = write_take(folder / "ten.csv", FRAMES)
    least, smallest = _measure("floor", take)
    print(f"Ten minutes, CSV to action. The floor takes {least:.2f} s and {smallest:.0f} MB")
    for case, label, target in (("all", "every key", 3), ("reduced", "reduced", 5)):
        seconds, megabytes = _measure(case, take)
        print(f"  {label}: {seconds / least:.1f} times as long (target {target}),", end=" ")
        print(f"{megabytes / smallest:.2f} times the memory (target 1.3)")
    longer, _ = _measure("reduced", write_take(folder / "hundred.csv", 10 * FRAMES), 1)
    print(f"  ten times the take: {longer / seconds:.1f} times as long (target 12)")


if __name__ == "__main__":
    _run(*sys.argv[1:])
    finish()
