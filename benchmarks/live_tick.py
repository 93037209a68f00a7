"""Our own work per live tick, from reading the socket to setting the keys, beside a bare loop that sets as many."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

import bpy
import numpy as np

from facecap_addon import api
from facecap_addon.core import rotations
from facecap_addon.core.channels import ARKIT
from facecap_addon.core.streams import FACE, Stream, head_stream
from facecap_addon.core.take import make_take
from facecap_addon.formats.takes import write_take
from facecap_addon.pipeline.mapping import BoneOffset, Row
from facecap_addon.scene.mappings import mapping_of, set_mapping

from .harness import finish, keyed_mesh

TICKS = 500


def write_busy_take(path: Path, rate: int) -> None:
    times = np.arange(20 * rate) / rate
    waves = np.sin(np.outer(times, np.linspace(0.5, 4, len(ARKIT))))
    face = Stream(FACE, ARKIT, times, np.abs(waves).astype(np.float32))
    write_take(make_take([face, head_stream(times, rotations.from_angles(waves[:, :3] / 3))]), path)


def plain_character() -> Any:
    """52 keys on one mesh, and a head and a neck."""
    bpy.ops.object.armature_add()
    armature: Any = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    neck = armature.data.edit_bones[0]
    head = armature.data.edit_bones.new("Head")
    neck.name, head.head, head.tail, head.parent = "Neck", (0, 0, 1), (0, 0, 2), neck
    bpy.ops.object.mode_set(mode="OBJECT")
    keyed_mesh(ARKIT).parent = armature
    performer = api.add_performer(armature)
    api.auto_map(performer)
    return performer


def heavy_character() -> Any:
    """5 meshes, 250 rows with curves, and 20 bones of which 18 follow captured poses."""
    performer = plain_character()
    armature = performer.character
    for _ in range(4):
        keyed_mesh(ARKIT).parent = armature
    bpy.context.view_layer.objects.active = armature  # type: ignore[union-attr]
    bpy.ops.object.mode_set(mode="EDIT")
    for channel in ARKIT[-18:]:
        armature.data.edit_bones.new(channel).tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    rows = [Row(channel, channel, mesh.name) for mesh in armature.children for channel in ARKIT][:232]
    rows += [Row(channel, channel, kind="POSE") for channel in ARKIT[-18:]]
    curved = tuple(replace(row, curve=((0, 0), (0.3, 0.6), (1, 1))) for row in rows)
    poses = {channel: (BoneOffset(channel, (0, 0, 0.1), (0.3, 0, 0)),) for channel in ARKIT[-18:]}
    set_mapping(performer, replace(mapping_of(performer), rows=curved, poses=poses))
    return performer


def measure(performer: Any, take: Path, pause: float) -> str:
    """Only ticks that had a new sample count. `pause` is the idle time before each tick and each bare loop."""
    meshes = [part.data.shape_keys for part in performer.character.children]
    names = dict.fromkeys(row.target for row in performer.rows)
    targets = [(keys, name) for keys in meshes for name in names if name in keys.key_blocks]

    def bare_loop() -> None:
        for keys, name in targets:
            keys.key_blocks[name].value = 0.5

    def timed(work: Callable[[], object]) -> tuple[float, object]:
        if pause:
            sleep(pause)
        start = perf_counter()
        result = work()
        return (perf_counter() - start) * 1000, result

    performer.source.kind, performer.source.path = "replay", str(take)
    api.connect(performer)
    ticks = (timed(api.tick) for _ in count())
    ours = list(islice((spent for spent, moved in ticks if moved), TICKS))
    api.disconnect(performer)
    bare = [timed(bare_loop)[0] for _ in range(TICKS // 5)]
    median, slow = np.percentile(ours, (50, 99))
    return f"median {median:.2f} ms, 99% {slow:.2f} ms; bare loop over {len(targets)} keys {np.median(bare):.2f} ms"


def main() -> None:
    with TemporaryDirectory() as folder:
        fast, real = Path(folder) / "fast.take", Path(folder) / "real.take"
        write_busy_take(fast, 400)
        write_busy_take(real, 60)
        for build in (plain_character, heavy_character):
            bpy.ops.wm.read_homefile(use_empty=True)
            performer = build()
            print(build.__doc__)
            print("  back to back (warm caches):", measure(performer, fast, 0))
            print("  idle for 1/60 s in between:", measure(performer, real, 1 / 60))
    finish()


if __name__ == "__main__":
    main()
