"""The methods' inner loops. They are apart from `methods` so that `--help` need not load numba."""
