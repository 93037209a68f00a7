"""Generate: from a character's meshes to mapped shape keys."""

from collections.abc import Iterable

from ...autorig.actions import Library
from ...autorig.library import KEY_SETS, OPENERS, built_in
from ...autorig.rig import FaceRig
from ...core.errors import FaceCapError
from ...core.files import AnyPath
from ...core.progress import Progress, Steps, finish
from .. import live, revision
from ..mappings import require_character
from ..properties import FaceCapPerformer as Performer
from . import shapes
from .helper_keys import action_of
from .keys import KeyWriter, Shape
from .mapping import MappingUpdate
from .meshes import check_takes_keys, read_meshes
from .points import head_for, placement_for, store_points
from .report import AutoRigReport
from .sliders import list_sliders

NOTHING_MOVES = "Nothing on this head moves with it. Check the feature points"
SHUT_EYES = "The eyes are modeled shut. The eyeOpen keys part them, and are mapped to the inverse of the blink"


def auto_rig(
    performer: Performer, *, keys: str | None = None, in_betweens: bool | None = None, landmarks: AnyPath | None = None
) -> AutoRigReport:
    """Give the character facial shape keys, and map them. `keys` is "arkit", "facs" or "kinect".

    What is not given is as the panel has it. Keys that the user made or sculpted are never changed.
    """
    return finish(generating(performer, keys=keys, in_betweens=in_betweens, landmarks=landmarks))


def generating(
    performer: Performer,
    *,
    keys: str | None = None,
    in_betweens: bool | None = None,
    landmarks: AnyPath | None = None,
    library: Library | None = None,
) -> Steps[AutoRigReport]:
    settings, character, library = performer.autorig, require_character(performer), library or built_in()
    key_set = (keys or settings.key_set).upper()
    is_curved = settings.in_betweens if in_betweens is None else in_betweens
    if key_set not in KEY_SETS:
        raise FaceCapError(f"There is no key set '{keys}'. Choose {', '.join(KEY_SETS).lower()}")

    yield Progress(0, "Finding the face")
    meshes = read_meshes(character)
    placement = placement_for(performer, meshes, landmarks)
    head = head_for(performer, meshes, placement.points)
    check_takes_keys(head)

    yield Progress(0.2, "Binding the skin")
    mapping, writer = MappingUpdate(performer, character), KeyWriter(meshes)
    rig = FaceRig(meshes.surface, placement.points, turns_eyeballs=mapping.turns_eyeballs)
    report = AutoRigReport(doubts=list(placement.doubts))
    names = [name for name in KEY_SETS[key_set] if name in library and shapes.applies(rig, name)]
    for index, name in enumerate(names):
        yield Progress(0.4 + 0.55 * index / len(names), "Shaping")
        if theirs := writer.users_key(name):
            report.kept.extend({theirs} - set(report.kept))
        elif reason := shapes.obstacle(rig, name, library[name]):
            report.skipped.setdefault(reason, []).append(name)
        else:
            own = shapes.action_shapes(rig, name, library[name], head.facecap_head.mends, is_curved=is_curved)
            _gather(own, writer, report)
    for point in (point.name for point in head.facecap_head.points if point.has_offset):
        _gather(
            (shape for shape in shapes.offset_shapes(rig, point) if not writer.users_key(shape.name)), writer, report
        )
    unwanted = writer.unused({*report.made, *mapping.edited_targets})

    yield Progress(0.95, "Writing the keys")
    with live.suspended():
        report.notes.extend([*writer.write(unwanted), *mapping.apply(report.made)])
        store_points(head, placement)
    report.removed.extend(sorted(name for name in unwanted if name == action_of(name)))
    if set(OPENERS) & set(report.made):
        report.notes.append(SHUT_EYES)
    settings.key_set, settings.in_betweens, settings.report = key_set, is_curved, "\n".join(report.lines())
    list_sliders(performer)
    revision.touch()
    return report


def _gather(made: Iterable[Shape], writer: KeyWriter, report: AutoRigReport) -> None:
    for shape in made:
        if action_of(shape.name) != shape.name:
            if action_of(shape.name) in report.made and writer.add(shape):
                report.in_betweens.append(shape.name)
        elif writer.add(shape):
            report.made.append(shape.name)
        else:
            report.skipped.setdefault(NOTHING_MOVES, []).append(shape.name)
