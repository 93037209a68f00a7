"""Rigid fits, against known motion."""

import numpy as np

from facecap_addon.core import rotations
from facecap_addon.solve.rigid import fit_rigid, fit_rigid_robustly

RANDOM = np.random.default_rng(1)
POINTS, TURNS = RANDOM.normal(size=(60, 3)), rotations.to_matrix(rotations.from_vector(RANDOM.normal(size=(5, 3))))
MOVED = POINTS @ TURNS.swapaxes(1, 2) + RANDOM.normal(size=(5, 1, 3))


def test_turn_shift_and_scale_are_recovered_for_every_frame():
    assert np.allclose(fit_rigid(POINTS, MOVED).turn, TURNS)
    assert np.allclose(fit_rigid(POINTS, 3 * MOVED, scales=True)(POINTS), 3 * MOVED)


def test_a_mirror_image_is_never_the_answer():
    assert np.isclose(np.linalg.det(fit_rigid(POINTS, POINTS * (-1, 1, 1)).turn), 1)


def test_points_that_move_on_their_own_are_left_out_by_weight_or_by_themselves():
    is_rigid = np.arange(60) >= 18
    bent = MOVED + ~is_rigid[:, np.newaxis] * (0, 0, 1.5)
    assert np.abs(fit_rigid(POINTS, bent)(POINTS) - MOVED).max() > 0.3
    assert np.allclose(fit_rigid(POINTS, bent, is_rigid * 1.0)(POINTS), MOVED)
    assert np.allclose(fit_rigid_robustly(POINTS, bent)(POINTS), MOVED, atol=0.01)
