import numpy as np
import pytest

from facecap_addon import api
from facecap_addon.core.vocabularies import KINECT_V2
from tests.rigs import (
    NECK_AND_HEAD,
    bake_file,
    degrees_between,
    effects,
    make_armature,
    make_mesh,
    raw_performer,
    world_rotation,
)
from tests.support import write_csv

pytestmark = pytest.mark.usefixtures("blender")


def held(tmp_path, **columns):
    return write_csv(tmp_path / "held.csv", [0, 1], **columns)


def add_row(performer, **settings):
    row = performer.rows.add()
    for name, value in settings.items():
        setattr(row, name, value)


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001)])
def test_a_blink_lands_on_time_although_rows_are_missing(blender, tmp_path, fps, base):
    scene = blender.context.scene
    scene.render.fps, scene.render.fps_base = fps, base
    times = np.delete(np.arange(601) / 60, [100, 200, 300])
    mesh = make_mesh(["eyeBlinkLeft"])
    take = write_csv(tmp_path / "a.csv", times, eyeBlinkLeft=lambda t: np.maximum(1 - abs(t - 9) / 0.1, 0))
    result = bake_file(raw_performer(mesh), take)
    peak = max(range(1, result.frame_end), key=lambda frame: effects(mesh, frame)["eyeBlinkLeft"])
    assert abs(peak - 1 - 9 * fps / base) <= 0.5
    assert (scene.render.fps, scene.render.fps_base) == (fps, pytest.approx(base))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 0.3),
        ({"enabled": False}, 0),
        ({"gain": 2}, 0.6),
        ({"invert": True}, 0.7),
        ({"input_min": 0.2, "input_max": 0.4}, 0.5),
        ({"input_max": 0.2, "gain": 0.5}, 0.5),
        ({"input_max": 0.2, "gain": 0.5, "clamp": False}, 0.75),
        ({"channel": "JawSlideRight"}, 0),
        ({"channel": "JawSlideRight", "input_max": -1}, 0.4),
    ],
)
def test_row_settings(tmp_path, settings, expected):
    mesh = make_mesh(["jawOpen", "Mine"])
    performer = raw_performer(mesh)
    add_row(performer, **{"channel": "JawOpen", "target": "Mine"} | settings)
    bake_file(performer, held(tmp_path, JawOpen=0.3, JawSlideRight=-0.4))
    assert effects(mesh, 1) == pytest.approx({"jawOpen": 0.3, "Mine": expected})


def test_rows_add_up_and_reach_one_mesh_or_all(tmp_path):
    face = make_mesh(['"quoted"', "b"])
    teeth = make_mesh(['"quoted"', "b"], "Teeth", parent=face)
    performer = raw_performer(face)
    add_row(performer, channel="jawOpen", target='"quoted"')
    add_row(performer, channel="tongueOut", target='"quoted"')
    add_row(performer, channel="jawOpen", target="b", object=teeth)
    bake_file(performer, held(tmp_path, jawOpen=0.25, tongueOut=0.5))
    assert (effects(face, 1), effects(teeth, 1)) == ({'"quoted"': 0.75, "b": 0}, {'"quoted"': 0.75, "b": 0.25})


def test_keys_named_after_kinect_units_each_follow_their_own(tmp_path):
    mesh = make_mesh([*KINECT_V2, "Belly"])
    performer = raw_performer(mesh)
    assert api.auto_map(performer).unmatched_keys == ("Belly",)
    values = {unit: (index + 1) / 20 for index, unit in enumerate(KINECT_V2)}
    bake_file(performer, held(tmp_path, **values))
    assert effects(mesh, 1) == pytest.approx(values | {"Belly": 0})


def test_mirror_exchanges_sides_slides_and_turns(tmp_path):
    armature = make_armature(NECK_AND_HEAD)
    mesh = make_mesh(["eyeBlink_L", "eyeBlink_R", "jawLeft", "jawRight"], parent=armature)
    performer = raw_performer(mesh)
    performer.mirror = True
    bake_file(performer, held(tmp_path, LefteyeClosed=1, JawSlideRight=0.5, headYaw=30))
    assert effects(mesh, 1) == {"eyeBlink_L": 0, "eyeBlink_R": 1, "jawLeft": 0.5, "jawRight": 0}
    assert np.degrees(world_rotation(armature, "Head").to_euler().z) == pytest.approx(-30, abs=0.01)


def test_the_head_may_be_an_object(tmp_path):
    from mathutils import Quaternion

    mesh = make_mesh(["jawOpen"])
    mesh.rotation_euler = (1.57, 0, 0)
    performer = raw_performer(mesh)
    performer.head.object = mesh
    rest = world_rotation(mesh)
    for _ in range(2):
        bake_file(performer, held(tmp_path, jawOpen=0, headYaw=20))
    assert degrees_between(world_rotation(mesh, frame=1), Quaternion((0, 0, 1), np.radians(20)) @ rest) < 0.01


def test_earlier_actions_survive_and_do_not_linger(blender, tmp_path):
    mesh = make_mesh(["jawOpen", "tongueOut"])
    performer = raw_performer(mesh)
    (first,) = bake_file(performer, held(tmp_path, jawOpen=1, tongueOut=1)).actions
    (second,) = bake_file(performer, held(tmp_path, jawOpen=0.5)).actions
    assert effects(mesh, 1) == {"jawOpen": 0.5, "tongueOut": 0}
    names = sorted([first.name, second.name])
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert blender.data.actions.keys() == names


def test_a_take_that_moves_nothing_changes_nothing(blender, tmp_path):
    with pytest.raises(api.FaceCapError, match="Check its mapping"):
        bake_file(raw_performer(make_mesh(["Belly"])), held(tmp_path, jawOpen=1))
    assert not blender.data.actions


def test_a_saved_mapping_moves_to_another_character(tmp_path):
    performer = raw_performer(make_mesh(["Gape"]))
    add_row(performer, channel="jawOpen", target="Gape", gain=0.5)
    api.save_mapping(performer, tmp_path / "mapping.json")
    other = make_mesh(["Gape"], "Other")
    performer = raw_performer(other)
    api.load_mapping(performer, tmp_path / "mapping.json")
    bake_file(performer, held(tmp_path, jawOpen=1))
    assert effects(other, 1) == {"Gape": 0.5}


def test_takes_are_found_after_save_as_and_after_moving_the_project(blender, tmp_path):
    for folder in ("one", "project"):
        (tmp_path / folder).mkdir()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "one/a.blend"))
    api.add_take(raw_performer(make_mesh(["jawOpen"])), held(tmp_path / "project", jawOpen=1))
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "project/b.blend"))
    (tmp_path / "project").rename(tmp_path / "moved")
    api.bake(api.open_rig(tmp_path / "moved/b.blend"))
    assert effects(blender.data.objects["Face"], 1) == {"jawOpen": 1}
