"""The course's figures. Each function returns a new figure, or draws on `ax` and returns None."""

from kernellab.plots.matrices import eigenvalues, gram_matrix
from kernellab.plots.plane import points
from kernellab.plots.shapes import kernel_profile, kernel_shape
from kernellab.plots.style import figure
from kernellab.plots.surfaces import decision_surface, decision_surfaces

__all__ = [
    "decision_surface",
    "decision_surfaces",
    "eigenvalues",
    "figure",
    "gram_matrix",
    "kernel_profile",
    "kernel_shape",
    "points",
]
