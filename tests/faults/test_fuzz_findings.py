"""What tools/fuzz.py has found, each cut down to its cause."""

import json
from contextlib import suppress

import numpy as np
import pytest

from facecap_addon.core.errors import FaceCapError
from facecap_addon.core.streams import FACE, Stream
from facecap_addon.formats import record, take_file, vrm
from tests.faults import parsers
from tests.formats.test_body_files import kinectron


def recording(times, **meta):
    face = Stream(FACE, ("jawOpen",), np.array(times, float), np.zeros((len(times), 1), np.float32))
    return take_file.header(meta) + record.encode(face)


@pytest.mark.parametrize("parser", parsers.SEEDS, ids=lambda parser: parser.__name__)
def test_the_seeds_reach_their_parser(parser, tmp_path):
    accepted = 0
    for seed in parsers.SEEDS[parser]():
        with suppress(FaceCapError):
            parser(seed, tmp_path)
            accepted += 1
    assert accepted


REFUSED = {
    "a filter wider than any array": (parsers.take, recording([0, 1e-40, 2e-40, 1]), "samples a second"),
    "a rate that overflows": (parsers.take, recording([0, 1e-320]), "samples a second"),
    "an infinite rate": (parsers.take, kinectron().replace('p": 40', 'p": 1e-320').encode(), "samples a second"),
    "an infinite vertex": (parsers.mesh, parsers.OBJ.replace(b"1.5", b"inf"), "damaged"),
}


@pytest.mark.parametrize("finding", REFUSED)
def test_it_is_refused(finding, tmp_path):
    parser, data, message = REFUSED[finding]
    with pytest.raises(FaceCapError, match=message):
        parser(data, tmp_path)


@pytest.mark.parametrize("name", [1, "\ud800"])
def test_names_in_a_vrm_that_are_not_text_are_not_passed_on(name, tmp_path):
    document = json.loads(parsers.SEEDS[parsers.avatar]()[0])
    document["nodes"][0]["name"] = document["meshes"][0]["primitives"][0]["extras"]["targetNames"][0] = name
    parsers.avatar(json.dumps(document).encode(), tmp_path)
    assert (vrm.key_meanings(tmp_path / "input"), vrm.humanoid_bones(tmp_path / "input")) == ({}, {})
