"""Faces in pictures, by MediaPipe and OpenCV. Only the capture process imports those two."""

from ...core.lazy import lazy_modules

__getattr__ = lazy_modules(__name__)
