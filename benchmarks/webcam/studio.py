"""Films an ICT head with a simulated webcam."""

from math import radians
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from facecap_addon.core import rotations
from facecap_addon.core.streams import Floats

from ..ict import identity
from .paint import painted

_SIZE, _FIELD_OF_VIEW, _DISTANCE = (480, 360), radians(60), 0.44
_EYE_INSET = 0.0015
"""Meters. The lids' shapes were made for the mean head, and other eyes poke through them."""


class Studio:
    def __init__(self, seed: int) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self._head = identity(seed)
        # The parts after the eyeballs are films and lash cards, which need transparency.
        solid = (self._head.triangles < self._head.regions["eyeball_R"].stop).all(axis=1)
        self._mesh: Any = bpy.data.meshes.new("Head")
        self._mesh.from_pydata(self._head.neutral.tolist(), [], self._head.triangles[solid].tolist())
        self._mesh.shade_smooth()
        paint: Any = self._mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
        paint.data.foreach_set("color", np.pad(painted(seed), ((0, 0), (0, 1)), constant_values=1).ravel())
        self._mesh.color_attributes.active_color = paint
        scene: Any = bpy.context.scene
        self._scene = scene
        scene.collection.objects.link(bpy.data.objects.new("Head", self._mesh))
        self._set_up_camera()

    def _set_up_camera(self) -> None:
        scene = self._scene
        bpy.ops.object.camera_add(location=(0, -_DISTANCE, 0.01), rotation=(radians(90), 0, 0))
        scene.camera = bpy.context.object
        scene.camera.data.angle = _FIELD_OF_VIEW
        scene.world = bpy.data.worlds.new("Wall")
        scene.world.color = (0.35, 0.38, 0.42)
        scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "FXAA"
        scene.display.shading.color_type, scene.display.shading.show_specular_highlight = "VERTEX", False
        scene.display.shading.show_backface_culling, scene.render.dither_intensity = True, 0
        scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.8
        scene.render.resolution_x, scene.render.resolution_y = _SIZE
        scene.render.image_settings.file_format = "JPEG"

    def shoot(self, weights: Floats, turn: Floats, place: Floats, path: Path) -> None:
        """With (ARKIT,) weights, a (4,) rotation, and a (3,) offset in meters from in front of the camera."""
        vertices = self._head.posed(weights)
        vertices[self._head.regions["eyeball_L"].start :, 1] += _EYE_INSET
        vertices = vertices @ rotations.to_matrix(turn).T + place
        self._mesh.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
        self._mesh.update()
        self._scene.render.filepath = str(path)
        bpy.ops.render.render(write_still=True)
