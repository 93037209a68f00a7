"""Weights and head pose from geometry: mesh sequences and depth."""
