"""The hot loops: arrays in, arrays out, with every rounding pad passed in."""
