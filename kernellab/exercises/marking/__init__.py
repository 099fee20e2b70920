"""Running notebooks as students hand them in, for `kernellab check` and for nbgrader."""
