"""A module a method: its name, parameters and sources. The loops are in `kernels`."""
