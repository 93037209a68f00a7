"""Internal. The Kinect v2: sensor and bodies through pykinect2, HD Face through our own declarations.

`sensor`, `hd_face`, `face_interfaces` and `com` need Windows, and are imported only when a source is built.
"""

from .source import KinectSource

__all__ = ["KinectSource"]
