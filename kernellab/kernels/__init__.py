"""Kernels, their algebra, and tests of their validity."""
