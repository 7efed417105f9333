"""Auditing many files at once, so that no one file can stop the rest."""
