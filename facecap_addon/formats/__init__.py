"""Internal. One module per file format."""

from ..core.lazy import lazy_modules

__getattr__ = lazy_modules(__name__)
