"""Loaded models: what they are made of, their poses, and the bounds of those poses."""
