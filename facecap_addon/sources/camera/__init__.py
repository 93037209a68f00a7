"""Faces in pictures, by MediaPipe and OpenCV. Only the capture process imports those two."""
