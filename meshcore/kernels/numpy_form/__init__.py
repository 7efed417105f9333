"""The kernels in plain NumPy: a few long array operations each."""
