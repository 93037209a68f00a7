"""The sample character and the scripts that build it."""
