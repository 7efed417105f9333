"""Generates docs/reference*.md from the docstrings: `python -m docs.make_reference`."""
