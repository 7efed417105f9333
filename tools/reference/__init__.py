"""Generates docs/reference*.md from the docstrings: `python -m tools.reference`."""
