"""The promise to scripts. Lines may be added here, never changed or removed."""

import inspect

from facecap_addon import api

PROMISED = {
    "active_performer": "",
    "add_action": "library name recording triangles",
    "add_example": "performer face",
    "add_performer": "objects",
    "add_sample_character": "with_body kind",
    "add_take": "performer path reading",
    "auto_map": "performer",
    "auto_rig": "performer keys in_betweens landmarks donor library model",
    "bake": "performer take calibration",
    "capture_pose": "performer channel",
    "capture_t_pose": "performer",
    "connect": "performer",
    "convert_take": "path output calibration smoothing format fps reading",
    "disconnect": "performer",
    "export": "performer path takes calibration",
    "install_face_model": "path",
    "load_calibration": "performer path",
    "load_mapping": "performer path",
    "open_rig": "path",
    "pack_take": "entry",
    "pair_takes": "take body_take",
    "save_calibration": "performer path",
    "save_mapping": "performer path",
    "solve_mesh": "performer take generates",
    "start_recording": "performers",
    "status": "performer",
    "stop_recording": "performers",
    "take_info": "path reading",
    "tick": "",
    "track": "path output options",
    "train": "performer poses",
}


def test_the_api_offers_what_it_promised_and_no_more(blender):
    functions = [name for name in api.__all__ if name != "FaceCapError"]
    assert {name: " ".join(inspect.signature(getattr(api, name)).parameters) for name in functions} == PROMISED
