"""Internal. From tracked joints to the rotations of a humanoid. numpy alone."""
