"""Internal. The capture process, its supervision, the link to it, and the bridge to another computer."""
