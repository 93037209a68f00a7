"""The committed sample character, as Blender evaluates it."""

from typing import Any

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from sample_rigs.build import BLEND_FILE, COLLECTION, build_character
from sample_rigs.geometry import FORWARD, MIRROR, Floats, xyz
from sample_rigs.landmarks import EYE_CENTER, MOUTH_CENTER, to_meters
from sample_rigs.shapes import SKIN


@pytest.fixture(autouse=True)
def character() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(BLEND_FILE)) as (_, appended):
        appended.collections = [COLLECTION]
    bpy.context.scene.collection.children.link(appended.collections[0])


def pose(**values: float) -> None:
    for shape_keys in bpy.data.shape_keys:
        for key in shape_keys.key_blocks:
            key.value = values.get(key.name, 0)


def coordinates(points: Any) -> Floats:
    flat = np.empty(3 * len(points), dtype=np.float32)
    points.foreach_get("co", flat)
    return flat.reshape(-1, 3)


def evaluated(name: str) -> Floats:
    return coordinates(bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)


def shows_through_face(name: str, targets: Floats) -> np.ndarray:
    """Whether the named mesh is in front of the skin at each target, seen from straight ahead."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    starts = (to_meters(targets) + FORWARD).reshape(-1, 3)

    def depths(mesh: str) -> Floats:
        tree = BVHTree.FromObject(bpy.data.objects[mesh], depsgraph)
        return np.array([tree.ray_cast(start, -FORWARD)[3] or np.inf for start in starts])

    return (depths(name) < depths("Face")).reshape(targets.shape[:-1])


# An even count keeps the rays off the pinhole at the pole of the eyeball.
OVER_THE_EYE = xyz(np.linspace(-26, 26, 26), 0, np.linspace(-26, 26, 80)[:, None])
LEFT_EYE, RIGHT_EYE = EYE_CENTER + OVER_THE_EYE, EYE_CENTER * MIRROR + OVER_THE_EYE
DOWN_THE_LIPS = MOUTH_CENTER + xyz(1, 0, np.linspace(-35, 10, 90))


@pytest.mark.parametrize("mixed_with", ["Basis", "eyeSquintLeft", "mouthSmileLeft", "browOuterUpLeft", "browDownLeft"])
def test_a_blink_hides_that_eyeball_only(mixed_with: str) -> None:
    pose(eyeBlinkLeft=1, **{mixed_with: 1})
    assert not shows_through_face("Eyes", LEFT_EYE).any()
    assert shows_through_face("Eyes", RIGHT_EYE).mean() > 0.2


@pytest.mark.parametrize("strength", [0.25, 0.5, 0.75])
def test_the_eyeball_never_pokes_through_a_closing_lid(strength: float) -> None:
    pose(eyeBlinkLeft=strength)
    visible = shows_through_face("Eyes", LEFT_EYE)
    edges_in_each_column = np.diff(visible, axis=0).sum(axis=0)
    assert edges_in_each_column.max() == 2


def test_the_jaw_parts_the_lips_and_leaves_the_upper_teeth_still() -> None:
    upper, lower = evaluated("Upper Teeth"), evaluated("Lower Teeth")
    assert not shows_through_face("Upper Teeth", DOWN_THE_LIPS).any()
    pose(jawOpen=1)
    assert shows_through_face("Tongue", DOWN_THE_LIPS).any()
    assert np.array_equal(evaluated("Upper Teeth"), upper)
    assert (evaluated("Lower Teeth")[:, 2] < lower[:, 2] - 0.01).all()


@pytest.mark.parametrize("strength", [0.5, 1])
def test_mouth_close_seals_an_open_jaw(strength: float) -> None:
    pose(jawOpen=strength, mouthClose=strength)
    for inside in ("Upper Teeth", "Lower Teeth", "Tongue"):
        assert not shows_through_face(inside, DOWN_THE_LIPS).any()


def test_left_and_right_mirror_each_other() -> None:
    rest = evaluated("Face")
    opposite = [np.abs(rest - point).sum(axis=1).argmin() for point in rest[::11] * MIRROR]
    for left in (name for name in SKIN if name.endswith("Left")):
        pose(**{left: 1})
        mirrored = evaluated("Face")[::11] * MIRROR
        pose(**{left.replace("Left", "Right"): 1})
        assert np.allclose(evaluated("Face")[opposite], mirrored, atol=2e-4), left


def test_the_committed_file_is_what_the_script_builds() -> None:
    def snapshot() -> dict[tuple[str, str], Floats]:
        shapes = {(mesh.name, ""): coordinates(mesh.vertices) for mesh in bpy.data.meshes}
        for shape_keys in bpy.data.shape_keys:
            shapes |= {(shape_keys.user.name, key.name): coordinates(key.data) for key in shape_keys.key_blocks}
        return shapes

    committed = snapshot()
    bpy.ops.wm.read_homefile(use_empty=True)
    build_character()
    built = snapshot()
    assert built.keys() == committed.keys()
    for name, points in built.items():
        assert np.allclose(points, committed[name], atol=1e-4), name
