"""Internal. Operators, panels and lists."""
