import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facecap_addon.core.channels import ARKIT
from facecap_addon.core.names import WEIGHT_NAMES


@settings(max_examples=600)
@given(
    channel=st.sampled_from(ARKIT),
    prefix=st.sampled_from(["", "blendShape1.", "head.", "BS_", "A14_", "!ex-", "Mesh01 "]),
    separator=st.sampled_from(["", "_", " ", "-"]),
    case=st.sampled_from([str.lower, str.upper, str.capitalize]),
    mark=st.sampled_from(["{name}{side}", "{name}_{letter}", "{name}.{letter}", "{letter}_{name}", "{side}_{name}"]),
    suffix=st.sampled_from(["", ".001"]),
)
def test_any_spelling_finds_its_own_channel(channel, prefix, separator, case, mark, suffix):
    parts = re.findall("[A-Z]?[a-z]+", channel)
    side = parts.pop() if parts[-1] in ("Left", "Right") else ""
    name = separator.join(map(case, parts))
    spelled = mark.format(name=name, side=case(side), letter=case(side[0])) if side else name
    assert WEIGHT_NAMES.get(prefix + spelled + suffix) == channel


@pytest.mark.parametrize("name", ["Basis", "Key 1", "eyeBlinkLeft_corrective", "mouth", "", "Left"])
def test_other_names_match_nothing(name):
    assert WEIGHT_NAMES.get(name) is None


def test_names_cut_to_fifteen_bytes():
    assert WEIGHT_NAMES.get("eyeLookDownRigh") == "eyeLookDownRight"
