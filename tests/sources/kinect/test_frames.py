from facecap_addon.sources.kinect.frames import Body, choose_performer

# As floats, these ids would be equal.
NEAR = Body(2**56 + 1, (0.0, 0.0, 1.2))
ASIDE = Body(2**56 + 2, (1.5, 0.0, 1.0))
FAR = Body(2**56 + 3, (0.0, 0.0, 3.0))


def test_the_nearest_body_is_chosen_first():
    assert choose_performer([FAR, ASIDE, NEAR], None) == NEAR


def test_the_performer_is_kept_when_they_move_behind_someone():
    earlier = Body(FAR.tracking_id, (0.0, 0.0, 0.8))
    assert choose_performer([NEAR, FAR], earlier) == FAR


def test_the_nearest_body_replaces_a_lost_performer():
    assert choose_performer([FAR, ASIDE], NEAR) == ASIDE


def test_an_empty_room_has_no_performer():
    assert choose_performer([], NEAR) is None
