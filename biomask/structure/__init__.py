"""Reading structures, measuring their surfaces, and writing values back, all without numba."""
