"""Meshes whose vertices, indices and bounds change together or not at all."""
