"""Reading structures, measuring their surfaces, and writing values back. Nothing here needs numba."""
