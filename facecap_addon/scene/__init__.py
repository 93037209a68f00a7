"""Internal. All reading and writing of Blender data."""

from ..core.lazy import lazy_modules

__getattr__ = lazy_modules(__name__)
