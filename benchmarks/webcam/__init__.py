"""The camera source against a known truth: python -m benchmarks.webcam"""
