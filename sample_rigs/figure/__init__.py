"""The full figure: the bust's head on a body, in the same modeling space."""
