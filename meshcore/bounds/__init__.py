"""Boxes that hold a posed model, found without reading its vertices."""
