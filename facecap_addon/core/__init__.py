"""Internal. The shared words and conventions: seconds, meters, radians, Z up, facing -Y, left at +X."""
