"""A take as one value per frame for everything that it moves on the character. Nothing here changes the scene."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.utils import unescape_identifier

from ..core.errors import FaceCapError
from ..core.files import AnyPath
from ..core.humanoid import BodyMotion, mirrored
from ..core.regions import REGIONS
from ..core.streams import BODY, FACE, Floats, Indices
from ..core.take import Take
from ..formats.documents import chosen_calibration, own_calibration
from ..pipeline.gaps import long_gaps
from ..pipeline.offline import frame_times, perform
from ..pipeline.performance import Performance, Tuning
from ..pipeline.reduction import needed_keys
from ..solve.body.offline import solve_take
from .actions import Curve
from .features import featured
from .mappings import mapping_of, require_character
from .movers import Mover
from .performers import face_owns_head, scene_fps, scene_of, tuning_of
from .properties import FaceCapPerformer as Performer
from .properties import FaceCapTake
from .rig import Rig
from .takes import body_take_of, load_take
from .targets import property_path

NO_BODY_BONES = "The body has no bones to move. Choose a character with a skeleton, or fill in Mapping > Body Bones"
NO_BODY_SEEN = "No body was ever tracked, so only the face and the head move. Step back to be seen whole"
_RADIANS_PER_TOLERANCE = 0.17
"""A tolerance of 0.01 allows a tenth of a degree on each axis."""


@dataclass(frozen=True, eq=False)
class Track:
    owner: Any
    """The data-block that is animated."""
    path: str
    group: str
    region: str
    values: Floats
    """(frames, components)."""
    tolerance_scale: float = 1.0
    kept: Indices | None = None
    """The frames that get keys, once it is reduced."""

    def reduced(self, tolerance: float) -> "Track":
        """All components keep the same frames, so that a key can be moved as a whole."""
        return replace(self, kept=needed_keys(self.values, tolerance * self.tolerance_scale))

    def curves(self, first_frame: int) -> list[Curve]:
        kept = np.arange(len(self.values)) if self.kept is None else self.kept
        frames = kept + float(first_frame)
        return [Curve(self.path, index, self.group, frames, values) for index, values in enumerate(self.values[kept].T)]


@dataclass(frozen=True, eq=False)
class Placed:
    """A take, trimmed and finished, on the scene's frames."""

    take: Take
    performance: Performance
    first_frame: int
    zero_frame: float
    """Where the take's first sample falls, trimmed or not."""
    gaps: dict[str, Floats]
    """For the face and the body: (gaps, 2), the take's seconds in which it was lost for long."""
    warnings: list[str]

    @property
    def last_frame(self) -> int:
        return self.first_frame + self.performance.frames - 1


def tuning_for(performer: Performer, take: Take, calibration: AnyPath | None = None) -> Tuning:
    tuning = tuning_of(performer)
    if calibration is not None:
        return replace(tuning, calibration=chosen_calibration(calibration))
    if performer.bake_calibration == "RECORDED" and (own := own_calibration(take)):
        return replace(tuning, calibration=own)
    return tuning


def place(performer: Performer, entry: FaceCapTake, calibration: AnyPath | None = None) -> Placed:
    take, fps = featured(load_take(entry), performer, entry), scene_fps(scene_of(performer))
    partner = body_take_of(performer, entry)
    body_take = load_take(partner) if partner else take
    # How much later than this take the body's starts.
    lag = body_take.lead_in - take.lead_in + (partner.offset - entry.offset) / fps if partner else 0
    times = frame_times(take, fps, until=lag + body_take.duration)
    skipped = min(round(entry.trim_start * fps), len(times) - 1)
    times = times[skipped : max(len(times) - round(entry.trim_end * fps), skipped + 1)]
    first = performer.start_frame + entry.offset + (skipped if entry.follows_timeline else 0)
    performance = perform(take, tuning_for(performer, take, calibration), times)
    gaps = {BODY if take.main_stream.name == BODY else FACE: long_gaps(take.main_stream)}
    warnings = [*take.warnings, *(f"{partner.name}: {warning}" for warning in body_take.warnings if partner)]
    if BODY in body_take.streams and not body_take.streams[BODY].measured().any() and performance.frames:
        warnings.append(NO_BODY_SEEN)
    elif BODY in body_take.streams and any(bone.bone for bone in performer.bones):
        head = performance.head if face_owns_head(performer, is_apart=partner is not None) else None
        own_times = times - lag
        if partner:
            own_times = own_times.clip(partner.trim_start, max(body_take.duration - partner.trim_end, 0))
        performance = Performance(performance.face, head, _solved(performer, body_take, own_times))
        gaps[BODY] = long_gaps(body_take.streams[BODY]) + lag
    elif partner or take.main_stream.name == BODY:
        warnings.append(NO_BODY_BONES)
    return Placed(take, performance, first, first - times[0] * fps, gaps, warnings)


def _solved(performer: Performer, take: Take, times: Floats) -> BodyMotion:
    lengths = np.array(take.meta["body_lengths"]) if "body_lengths" in take.meta else None
    motion = solve_take(take, times, performer.smoothing, lengths=lengths, plant_feet=performer.plant_feet)
    return mirrored(motion) if performer.mirror else motion


def nothing_moves(entry: FaceCapTake, placed: Placed, remedy: str) -> FaceCapError:
    advice = NO_BODY_BONES if NO_BODY_BONES in placed.warnings else remedy
    return FaceCapError(f"Nothing in {entry.name} moves this character. {advice}")


def tracks_of(performer: Performer, performance: Performance) -> Iterator[Track]:
    rig = Rig(mapping_of(performer), require_character(performer), performance.layout)
    row_values = rig.row_values(performance)
    weights = np.asfortranarray(rig.weights(row_values))  # It is read a column at a time.

    def weight_track(owner: Any, path: str, output: int) -> Track:
        return Track(owner, path, REGIONS[rig.regions[output]], rig.regions[output], weights[:, output : output + 1])

    for mesh in rig.meshes:
        keys = mesh.keys()
        for output, index in enumerate(mesh.indices.tolist(), mesh.outputs.start):
            yield weight_track(keys, keys.key_blocks[index].path_from_id("value"), output)
    for driven in rig.properties:
        holder = driven.place.get()
        yield weight_track(holder.id_data, property_path(holder, driven.name), driven.output)
    motions = [values for group in rig.motions(performance, row_values) for values in group.swapaxes(0, 1)]
    for mover, values in zip(rig.movers, motions, strict=True):
        holder = mover.place.get()
        path = holder.path_from_id(mover.attribute)
        yield Track(holder.id_data, path, holder.name, mover.region, values, _tolerance_scale(mover, values))


def _tolerance_scale(mover: Mover, values: Floats) -> float:
    if mover.size:
        return mover.size * _RADIANS_PER_TOLERANCE
    if mover.mode in ("location", "scale"):
        return float(np.ptp(values, axis=0).max()) or 1  # Rigs have any size, so it is a share of the movement.
    return _RADIANS_PER_TOLERANCE / (2 if mover.mode == "QUATERNION" else 1)


def resolve(owner: Any, path: str) -> tuple[Any, str, bool]:
    """The holder of a path's property, its name, and whether it is a custom one. Raises ValueError."""
    is_custom = path.endswith('"]')
    holder_path, _, name = path.rpartition('["' if is_custom else ".")
    holder = owner.path_resolve(holder_path) if holder_path else owner
    return holder, unescape_identifier(name[:-2]) if is_custom else name, is_custom


def rest_value(owner: Any, path: str) -> tuple[float, ...]:
    holder, name, is_custom = resolve(owner, path)
    definition = None if is_custom else holder.bl_rna.properties[name]
    return tuple(definition.default_array) if definition and definition.is_array else (0.0,)


def set_value(owner: Any, path: str, value: tuple[float, ...]) -> None:
    holder, name, is_custom = resolve(owner, path)
    if is_custom:
        holder[name] = value[0]
    else:
        setattr(holder, name, value if len(value) > 1 else value[0])


def present_value(owner: Any, path: str) -> tuple[float, ...]:
    return tuple(np.ravel(owner.path_resolve(path)).tolist())


def label_of(owner: Any) -> str:
    return f"{owner.user.name} Keys" if owner.id_type == "KEY" else owner.name
