"""Containers that the scene and the GPU both build on. They know nothing of either."""
