"""Render the characters' expressions to docs/images/expressions.png: `python -m sample_rigs.sheet`."""

import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from mathutils import Vector
from PIL import Image, ImageDraw, ImageFont

from .build import build_character
from .cartoon.assembly import CARTOON
from .old_man.assembly import OLD_MAN

SHEET_FILE = Path(__file__).parents[1] / "docs" / "images" / "expressions.png"
COLUMNS = 10
TILE_WIDTH, TILE_HEIGHT, LABEL_HEIGHT = 220, 290, 36
BACKGROUND, INK = "#e9eef2", "#33404a"
# Each with the height that the camera looks at, and its lens.
SITTERS = (CARTOON, 0.19, 104), (OLD_MAN, 0.172, 112)


class Expression(NamedTuple):
    label: str
    keys: dict[str, float]  # a name without Left or Right sets both sides
    head: tuple[float, float, float] = (0, 0, 0)  # degrees: nod down, turn left, tilt right


EXPRESSIONS = [
    Expression("Neutral", {}),
    Expression("Smile", {"mouthSmile": 1, "browOuterUp": 0.3}, (0, 14, -5)),
    Expression(
        "Laugh",
        {"mouthSmile": 1, "jawOpen": 0.6, "mouthUpperUp": 0.4, "eyeSquint": 0.4, "browInnerUp": 0.4},
        (-4, -10, 4),
    ),
    Expression(
        "Surprise", {"jawOpen": 0.85, "mouthPucker": 0.45, "eyeWide": 1, "browInnerUp": 0.7, "browOuterUp": 0.6}
    ),
    Expression(
        "Wink",
        {"eyeBlinkLeft": 1, "mouthSmileLeft": 1, "mouthSmileRight": 0.5, "browDownLeft": 0.4, "browOuterUpRight": 0.7},
        (0, -8, -6),
    ),
    Expression("Sad", {"mouthFrown": 0.9, "browInnerUp": 1, "eyeBlink": 0.2}, (5, 8, 5)),
    Expression(
        "Angry",
        {
            "browDown": 1,
            "eyeSquint": 0.7,
            "noseSneer": 0.6,
            "mouthStretch": 0.5,
            "mouthFrown": 0.5,
            "mouthLowerDown": 0.7,
        },
        (5, -8, 0),
    ),
    Expression("Kiss", {"mouthPucker": 1, "eyeBlink": 1, "browInnerUp": 0.5}, (-4, 26, 0)),
    Expression("Puff", {"cheekPuff": 1, "mouthPress": 0.6, "mouthPucker": 0.4, "eyeWide": 0.5, "browOuterUp": 0.5}),
    Expression("Tongue Out", {"tongueOut": 1, "jawOpen": 0.1, "mouthSmile": 0.6, "browOuterUpLeft": 0.8}, (0, -14, 6)),
]


def _set_up_studio(scene: Any, height: float, lens: float) -> None:
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 24
    scene.cycles.max_bounces = 4
    scene.cycles.filter_width = 1.1
    scene.render.use_persistent_data = True
    scene.render.film_transparent = True
    scene.render.dither_intensity = 0
    scene.render.resolution_x, scene.render.resolution_y = TILE_WIDTH, TILE_HEIGHT
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.color = (0.5, 0.48, 0.48)

    focus = Vector((0, -0.02, height))
    camera: Any = bpy.data.cameras.new("Camera")
    camera.lens = lens
    scene.camera = _aimed(scene, camera, focus, (0, -1, 0.03))
    for offset, strength in (((-0.55, -1, 0.6), 1.7), ((1, -0.7, -0.15), 0.35), ((0.8, 0.9, 0.7), 2.5)):
        sun: Any = bpy.data.lights.new("Sun", "SUN")
        sun.energy, sun.angle = strength, math.radians(35)
        _aimed(scene, sun, focus, offset)


def _aimed(scene: Any, data: Any, focus: Vector, offset: tuple[float, float, float]) -> bpy.types.Object:
    obj = bpy.data.objects.new(data.name, data)
    obj.location = focus + Vector(offset)
    obj.rotation_euler = Vector(offset).to_track_quat("Z", "Y").to_euler()
    scene.collection.objects.link(obj)
    return obj


def _pose(armature: Any, expression: Expression) -> None:
    for shape_keys in bpy.data.shape_keys:
        for key in shape_keys.key_blocks:
            stem = key.name.removesuffix("Left").removesuffix("Right")
            key.value = expression.keys.get(key.name, expression.keys.get(stem, 0))
    nod, turn, tilt = map(math.radians, expression.head)
    # The eyes turn back, to keep looking at the camera.
    gaze = (0.8 * nod, 0, -0.7 * turn)
    for name, rotation in {"head": (nod, turn, tilt), "eye.L": gaze, "eye.R": gaze}.items():
        bone = armature.pose.bones[name]
        bone.rotation_mode = "XYZ"
        bone.rotation_euler = rotation


def _render_tile(scene: Any, label: str) -> Image.Image:
    tile = Image.new("RGB", (TILE_WIDTH, TILE_HEIGHT + LABEL_HEIGHT), BACKGROUND)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "tile.png")
        bpy.ops.render.render(write_still=True)
        with Image.open(scene.render.filepath) as render:
            tile.paste(render, mask=render)
    middle = (TILE_WIDTH / 2, TILE_HEIGHT + LABEL_HEIGHT / 2)
    ImageDraw.Draw(tile).text(middle, label, fill=INK, font=ImageFont.load_default(20), anchor="mm")
    return tile


def main() -> None:
    tiles = []
    for design, height, lens in SITTERS:
        bpy.ops.wm.read_homefile(use_empty=True)
        armature = build_character(design).objects[design.armature]
        _set_up_studio(bpy.context.scene, height, lens)
        for expression in EXPRESSIONS:
            _pose(armature, expression)
            tiles.append(_render_tile(bpy.context.scene, expression.label))
    row_height = TILE_HEIGHT + LABEL_HEIGHT
    sheet = Image.new("RGB", (COLUMNS * TILE_WIDTH, math.ceil(len(tiles) / COLUMNS) * row_height), BACKGROUND)
    for index, tile in enumerate(tiles):
        row, column = divmod(index, COLUMNS)
        sheet.paste(tile, (column * TILE_WIDTH, row * row_height))
    SHEET_FILE.parent.mkdir(parents=True, exist_ok=True)
    # Dropping the lowest bit of each channel is invisible, and makes the file much smaller.
    sheet.point(lambda level: level & ~1).save(SHEET_FILE, optimize=True)


if __name__ == "__main__":
    main()
