"""The depth tracker against simulated and real Kinect frames."""
