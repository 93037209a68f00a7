"""Internal. ARKit's weights from depth pictures: what the Kinect and RGB-D folders share around the tracker."""
