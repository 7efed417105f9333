"""Holds every commit to release 0.1.0. The lists and samples here are frozen: never edit them."""
