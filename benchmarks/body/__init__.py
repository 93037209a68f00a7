"""The standard test of body capture: known movements, seen through a simulated Kinect, and solved."""
