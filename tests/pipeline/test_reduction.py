import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facecap_addon.pipeline.reduction import needed_keys


@given(st.lists(st.floats(0, 1), min_size=1, max_size=200), st.floats(0.001, 0.3))
def test_no_frame_is_off_by_more_than_the_tolerance(values, tolerance):
    values = np.array(values)
    keys = needed_keys(values, tolerance)
    assert np.abs(np.interp(np.arange(len(values)), keys, values[keys]) - values).max() <= tolerance


def test_a_triangle_needs_three_keys():
    assert needed_keys(np.abs(np.linspace(-1, 1, 101)), 0.01).tolist() == [0, 50, 100]


def test_components_share_their_keys():
    frames = np.arange(101)
    values = np.column_stack([np.abs(frames - 30), np.abs(frames - 70)]) / 50
    assert needed_keys(values, 0.001).tolist() == [0, 30, 70, 100]


def test_a_long_hold_needs_no_keys_inside():
    assert needed_keys(np.repeat([0.0, 1.0], 1000), 0.01).tolist() == [0, 999, 1000, 1999]
