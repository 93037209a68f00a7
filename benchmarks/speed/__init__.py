"""The speed targets, each beside its floor: `python -m benchmarks.speed`."""
