"""Runs a `Screen`, in a window or with no display."""
