"""Numba decorators, and the data structures that kernels share."""
