"""Finds the head and the neck among any rig's bones."""

from collections.abc import Iterable

from ..core.names import NameIndex

_ROLES = {
    "head": ("head", "head_joint", "head_jnt", "頭"),
    "neck": ("neck", "neck_joint", "neck_jnt", "neck_01", "neck1", "neckLower", "NeckTwist01", "首"),
}
_INDEX = NameIndex((name, role) for role, names in _ROLES.items() for name in names)


def find_bone(role: str, bones: Iterable[str]) -> str:
    """The plainest name wins, so a control comes before its `ORG-` and `DEF-` twins. Empty if there is none."""
    matches = [
        (match.prefix_words, len(bone), bone) for bone in bones if (match := _INDEX.match(bone)) and match.value == role
    ]
    return min(matches)[-1] if matches else ""
