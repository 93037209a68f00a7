"""The depth tracker's face models: our own, and ICT-FaceKit from the folder that a user downloaded."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from ..autorig.view import View
from ..core.channels import SIDES, SLIDES, WHOLES, sided
from ..core.errors import FaceCapError, about_file
from ..core.streams import Floats, Indices
from ..core.vectors import FROM_Y_UP
from ..solve.depth.model import CHANNELS, MARKS, DepthModel, Fidelity, normals_of
from ..solve.depth.variation import around_head, smooth_modes, without_tilt
from ..solve.face.model import FaceModel
from .obj import read_obj, read_obj_points

BUILT_IN_FILE = Path(__file__).with_name("face_model.npz")
BUILT_IN_UNIT = 1e-5
"""Meters. The file holds whole numbers."""

ICT_MODES = 60
"""Of 100, strongest first. A depth camera cannot tell the rest from noise."""
_RESTING_SMILE = 0.2
"""The spread of one more mode. Full cheeks and upturned corners are beyond the others, and would read as a smile."""
_ICT_PAIRED = {
    "eyeOuter": (45, 36),
    "eyeInner": (42, 39),
    "lidUpper": (43, 38),
    "lidLower": (47, 40),
    "browInner": (22, 21),
    "brow": (24, 19),
    "browOuter": (26, 17),
    "mouthCorner": (54, 48),
    "lipUpperSide": (63, 61),
    "lipLowerSide": (65, 67),
}
_ICT_NAMED = {
    **{stem + side: own for stem, pair in _ICT_PAIRED.items() for side, own in zip(SIDES, pair, strict=True)},
    "noseTip": 30,
    "noseBase": 33,
    "lipUpperTop": 51,
    "lipUpper": 62,
    "lipLower": 66,
    "lipLowerBottom": 57,
    "chinBottom": 8,
}
ICT_MARKS = [_ICT_NAMED[name] for name in MARKS]
"""Among its 68 landmarks."""
_ICT_VERTICES, _ICT_FACE_VERTICES = 26719, 9409
_ICT_TO_OUR_AXES = FROM_Y_UP / 100
_ICT_NEUTRAL, _ICT_INDICES = "generic_neutral_mesh.obj", "vertex_indices.json"
_ICT_REMEDY = "Download ICT-FaceKit again, and choose its folder FaceXModel"

_SCULPTED = Fidelity(shape_error=0.15, prior_strength=0.8, frames_worth=1.2)
_SCANNED = Fidelity(shape_error=0.1, prior_strength=0.15, frames_worth=3)
"""ICT's shapes come from scans of people, and ours do not."""

_MIDDLE_BEHIND_EYES = 0.075
_SPACING = 0.004
_OVAL_MIDDLE, _OVAL_REACH = (0, -0.03), (0.095, 0.092)
"""Meters around the head and up from the eyes: the skin that hair and collars mostly leave free."""


@cache
def built_in_model() -> DepthModel:
    with about_file(BUILT_IN_FILE), np.load(BUILT_IN_FILE) as file:
        neutral, shapes = (file[name] * np.float32(BUILT_IN_UNIT) for name in ("neutral", "shapes"))
        face = FaceModel(neutral, file["triangles"].astype(np.intp), CHANNELS, shapes)
        return _sampled(f"built-in {file['version']}", face, file["marks"], None, _SCULPTED)


def read_ict_folder(path: Path) -> DepthModel:
    """`path` is FaceXModel, or the folder that holds it."""
    folder = path / "FaceXModel" if (path / "FaceXModel").is_dir() else path
    # ICT has both halves of browInnerUp and of cheekPuff, and ARKit one weight for the two.
    parts = {name: _ict_files(name) for name in CHANNELS}
    identities = [f"identity{index:03}.obj" for index in range(ICT_MODES)]
    for name in (_ICT_NEUTRAL, _ICT_INDICES, *(name for own in parts.values() for name in own), *identities):
        if not (folder / name).is_file():
            raise FaceCapError(f"{path}: There is no {name} here. {_ICT_REMEDY}")
    landmarks = _ict_landmarks(folder / _ICT_INDICES)
    points, triangles = read_obj(folder / _ICT_NEUTRAL)
    neutral = _ict_face(points, folder / _ICT_NEUTRAL)

    def offsets(name: str) -> Floats:
        return _ict_face(read_obj_points(folder / name), folder / name) - neutral

    shapes = np.array([sum(map(offsets, own)) for own in parts.values()])
    return ict_model(
        FaceModel(neutral, triangles, CHANNELS, shapes), np.array(list(map(offsets, identities))), landmarks
    )


def ict_model(face: FaceModel, modes: Floats, landmarks: Indices) -> DepthModel:
    """From ICT's arrays in our axes: its (modes, vertices, 3) identities, and its (68,) landmark vertices."""
    own = slice(_ICT_FACE_VERTICES)
    triangles = face.triangles[(face.triangles < own.stop).all(axis=1)]
    cut = FaceModel(face.neutral[own], triangles, CHANNELS, face.shapes[:, own])
    smile = sum(cut.shapes[CHANNELS.index(name)] for name in sided("mouthSmile"))
    modes = np.insert(modes[:ICT_MODES, own], ICT_MODES, _RESTING_SMILE * smile, axis=0)
    return _sampled("ict 2", cut, landmarks[ICT_MARKS], modes, _SCANNED)


def _ict_files(channel: str) -> list[str]:
    if channel in WHOLES:
        return [f"{channel}_L.obj", f"{channel}_R.obj"]
    if channel in SLIDES:
        return [f"{channel}.obj"]
    return [channel.replace("Left", "_L").replace("Right", "_R") + ".obj"]


def _ict_face(points: Floats, path: Path) -> Floats:
    if len(points) != _ICT_VERTICES or not np.isfinite(points).all():
        raise FaceCapError(f"{path}: It is not a whole ICT head, of {_ICT_VERTICES} vertices. {_ICT_REMEDY}")
    return points[:_ICT_FACE_VERTICES].astype(np.float32) @ _ICT_TO_OUR_AXES


def _ict_landmarks(path: Path) -> Indices:
    with about_file(path):
        try:
            landmarks = np.array(json.loads(path.read_bytes())["idx_to_landmark_verts"], np.intp).reshape(68)
            return np.arange(_ICT_FACE_VERTICES)[landmarks]
        except (IndexError, KeyError, TypeError, ValueError) as error:
            raise FaceCapError(f"It does not list the 68 landmarks. {_ICT_REMEDY}") from error


def _sampled(key: str, face: FaceModel, marks: Indices, modes: Floats | None, fidelity: Fidelity) -> DepthModel:
    """Spreads points evenly over the skin that is seen from around the head. Without `modes`, it makes smooth ones."""
    eyes = face.neutral[marks[[name.startswith("eye") for name in MARKS]]].mean(axis=0)
    neutral = face.neutral - eyes - (0, _MIDDLE_BEHIND_EYES, 0)
    triangles = face.triangles[(neutral[face.triangles, 1] < 0).all(axis=1)]
    view = View.of(around_head(neutral), triangles, _OVAL_MIDDLE, _OVAL_REACH, _SPACING)
    oval = (np.stack(np.meshgrid(view.xs, view.zs), -1) - _OVAL_MIDDLE) / _OVAL_REACH
    inside = view.covered & ((np.abs(oval) ** 2.6).sum(axis=-1) < 1)
    corners = np.vstack([view.corners[inside], np.repeat(marks, 3).reshape(-1, 3)])
    shares = np.vstack([view.shares[inside], np.full((len(marks), 3), 1 / 3)]).astype(np.float32)

    def sample(vertices: Floats) -> Floats:
        first, second, third = (vertices.astype(np.float32).swapaxes(-1, -2)[..., own] for own in corners.T)
        places = first * shares[:, 0] + second * shares[:, 1] + third * shares[:, 2]
        return np.stack([places, second - first, third - first], -3)

    # Steep points lie in the openings of the eyes, the nose and the mouth.
    rest = sample(neutral)
    kept = normals_of(rest)[1] < -0.2
    kept[-len(marks) :] = True
    rest, shapes = rest.compress(kept, -1), sample(face.shapes).compress(kept, -1)
    if modes is None:
        modes = without_tilt(sample(smooth_modes(neutral)).compress(kept, -1), rest)
    else:
        modes = sample(modes).compress(kept, -1)
    return DepthModel(key, rest, shapes, modes, fidelity)
