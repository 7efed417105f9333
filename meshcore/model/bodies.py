"""Where the pickles of release 0.1.0 look for these classes."""

from meshcore.bounds.bodies import Box, Capsule, Sphere

__all__ = ["Box", "Capsule", "Sphere"]
