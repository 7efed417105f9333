"""Checking, in pixels, that culling lost nothing."""
