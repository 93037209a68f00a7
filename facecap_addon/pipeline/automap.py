"""Works out mapping rows from the names of a character's shape keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core.channels import ARKIT, HALVES
from ..core.names import WEIGHT_SPELLINGS, NameIndex
from ..core.vocabularies import KINECT_V1, KINECT_V2, Meaning, Unit, full
from .mapping import Row

_KEY_NAMES = NameIndex(
    [*((name, Unit(full(channel))) for name, channel in WEIGHT_SPELLINGS), *KINECT_V2.items(), *KINECT_V1.items()]
)


@dataclass(frozen=True)
class AutoMapReport:
    matched: tuple[str, ...]
    """Shape keys that now follow a channel."""
    unmatched_keys: tuple[str, ...]
    unused_channels: tuple[str, ...]
    """ARKit channels that move nothing."""

    def __str__(self) -> str:
        summary = f"Mapped {len(self.matched)} shape keys"
        return f"{summary}. Unmatched: {', '.join(self.unmatched_keys)}" if self.unmatched_keys else summary


def match_keys(keys_by_mesh: Mapping[str, Sequence[str]]) -> tuple[tuple[Row, ...], AutoMapReport]:
    """Rows read the common channels, so that a rig named for one device works with all."""
    chosen = {mesh: _choose(keys) for mesh, keys in keys_by_mesh.items()}
    rows: dict[Row, None] = {}
    for mesh, units in chosen.items():
        for key, unit in units.items():
            everywhere = all(key in chosen[other] for other, keys in keys_by_mesh.items() if key in keys)
            for sign, meaning in ((1, unit.positive), (-1, unit.negative)):
                for channel in meaning:
                    rows[Row(channel, key, "" if everywhere else mesh, gain=sign / len(meaning))] = None
    matched = dict.fromkeys(row.target for row in rows)
    unmatched = dict.fromkeys(key for keys in keys_by_mesh.values() for key in keys if key not in matched)
    used = {_whole(row.channel) for row in rows}
    return tuple(rows), AutoMapReport(tuple(matched), tuple(unmatched), tuple(c for c in ARKIT if c not in used))


def _choose(keys: Sequence[str]) -> dict[str, Unit]:
    """One mesh's keys, with no motion driven twice. Sided keys and plainer names come first."""
    matches = {key: match for key in keys if (match := _KEY_NAMES.match(key))}
    ranked = sorted(matches, key=lambda key: (len(_motions(matches[key].value.positive)), matches[key].prefix_words))
    taken: set[str] = set()
    winners = set()
    for key in ranked:
        if not (motions := _motions(matches[key].value.positive)) & taken:
            taken |= motions
            winners.add(key)
    return {key: matches[key].value for key in keys if key in winners}


def _whole(channel: str) -> str:
    return channel.removesuffix("Left").removesuffix("Right") if channel in HALVES else channel


def _motions(meaning: Meaning) -> set[str]:
    return {motion for channel in meaning for motion in [h for h in HALVES if _whole(h) == channel] or [channel]}
