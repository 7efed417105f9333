"""Keeping the levels of detail of still objects up to date, without measuring them all."""
