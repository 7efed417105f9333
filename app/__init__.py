"""The `cullproof` command: demos, the viewer, and reports."""
