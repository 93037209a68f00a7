import bpy  # noqa: F401
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Euler, Quaternion, Vector

from facecap_addon.core import rotations

ORDERS = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]
turns = st.tuples(*[st.floats(-3, 3)] * 3).map(lambda vector: rotations.from_vector(np.array(vector)))


def same(first, second):
    return abs(np.dot(first, second)) == pytest.approx(1, abs=1e-6)


@given(turns, turns)
def test_the_product_is_blenders(first, second):
    assert same(rotations.multiply(first, second), Quaternion(first) @ Quaternion(second))


@given(turns, st.sampled_from(ORDERS))
def test_euler_angles_are_blenders(turn, order):
    assert same(Euler(rotations.to_euler(turn, order), order).to_quaternion(), turn)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("axis", range(3))
def test_euler_angles_follow_a_whole_turn_without_a_jump(order, axis):
    sweep = rotations.from_vector(np.outer(np.radians(np.arange(0, 359, 7.0)), np.eye(3)[axis]))
    angles = rotations.continuous_euler(rotations.to_euler(sweep, order), order)
    assert np.degrees(np.abs(np.diff(angles, axis=0))).max() < 7.01


@pytest.mark.parametrize(
    ("angles", "start", "end"),
    [((90, 0, 0), (0, -1, 0), (1, 0, 0)), ((0, 90, 0), (0, -1, 0), (0, 0, 1)), ((0, 0, 90), (0, 0, 1), (-1, 0, 0))],
    ids=["yaw turns the nose left", "pitch lifts the nose", "roll tips the crown right"],
)
def test_signs_of_head_angles(angles, start, end):
    turned = Quaternion(rotations.from_angles(np.radians(angles))) @ Vector(start)
    assert turned[:] == pytest.approx(end, abs=1e-6)


@given(st.tuples(st.floats(-3, 3), st.floats(-1.5, 1.5), st.floats(-3, 3)))
def test_head_angles_round_trip(angles):
    assert rotations.to_angles(rotations.from_angles(angles)) == pytest.approx(angles, abs=1e-6)


def test_a_matrix_gives_its_rotation_back_even_at_half_turns():
    turns = rotations.normalized(np.vstack([np.eye(4), np.random.default_rng(0).normal(size=(50, 4))]))
    assert np.abs(rotations.dot(rotations.from_matrix(rotations.to_matrix(turns)), turns)) == pytest.approx(1)
