"""Internal. The Kinect v2: sensor and bodies through pykinect2, HD Face through our own declarations.

`sensor`, `pictures`, `hd_face`, `face_interfaces` and `com` need Windows, and are imported only when a source is built.
"""

from ..base import Source, SourceSettings
from .source import KinectSource


def open_kinect(settings: SourceSettings) -> Source:
    if settings.tracker != "depth":
        return KinectSource(settings)
    from .depth_source import KinectDepthSource

    return KinectDepthSource(settings)


__all__ = ["KinectSource", "open_kinect"]
