"""Boxes, frusta and transforms. Matrices act on row vectors: `point @ matrix`."""
