"""Shows a single pose on a character with no device, until something else needs the character."""

from collections.abc import Mapping

from ..core.channels import WEIGHTS
from ..core.streams import FACE, Stream
from ..pipeline.adapter import adapt
from ..pipeline.performance import Performance
from .mappings import row_of
from .performers import active_item
from .preview import Preview
from .properties import FaceCapPerformer as Performer

preview = Preview()


def posed(values: Mapping[str, float]) -> Performance:
    """A face at rest, but for `values`."""
    given = adapt(Stream.sample(FACE, tuple(values), 0, list(values.values())))
    face = dict.fromkeys(WEIGHTS, 0.0) | dict(zip(given.channels, given.values[0].tolist(), strict=True))
    return Performance(Stream.sample(FACE, tuple(face), 0, list(face.values())), None)


def test_row(performer: Performer, amount: float) -> None:
    """Move the character as if the active row's channels were `amount` of the way through its range."""
    preview.restore()
    if amount and (stored := active_item(performer.rows, performer.active_row)):
        row = row_of(stored)
        level = row.input_min + amount * (row.input_max - row.input_min)
        # mouthClose alone is held back by the closed jaw.
        others = (*row.channels[1:], *(["jawOpen"] if row.channel == "mouthClose" else []))
        preview.show(performer, posed({**dict.fromkeys(others, 1.0), row.channel: level}))
