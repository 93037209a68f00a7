from facecap_addon.core.status import NO_FACE, STARTING, TRACKING
from facecap_addon.sources.kinect.watch import NO_BODY, NO_SENSOR, SILENT_SENSOR, StatusWatch


def after_frames(*seen):
    watch = StatusWatch(0.0)
    for status in seen:
        watch.saw_frame(status, 10.0)
    return watch


def test_a_sensor_is_given_time_to_start():
    watch = StatusWatch(100.0)
    watch.saw_nothing(available=False, time=104.0)
    assert watch.status == STARTING
    watch.saw_nothing(available=False, time=110.0)
    assert watch.status == NO_SENSOR


def test_a_replugged_sensor_is_given_that_time_again():
    watch = after_frames(*[TRACKING] * 30)
    shown = []
    for available, time in [(False, 10.5), (False, 13.0), (True, 20.0), (True, 24.0), (True, 30.0)]:
        watch.saw_nothing(available, time)
        shown.append(watch.status)
    assert shown == [TRACKING, NO_SENSOR, STARTING, STARTING, SILENT_SENSOR]


def test_scattered_lost_frames_do_not_add_up():
    assert after_frames(*[TRACKING] * 30, *[TRACKING, NO_FACE] * 30).status == TRACKING


def test_an_unsteady_face_still_ends_the_advice_to_step_back():
    assert after_frames(*[NO_BODY] * 30, *[TRACKING, NO_FACE] * 15).status in (TRACKING, NO_FACE)
