"""The course's figures. Each function returns a new figure, or draws on `ax` and returns None."""

from kernellab.plots.centres import bisector, distance_maps, sigma_circles
from kernellab.plots.charts import curves, histograms
from kernellab.plots.duality import kkt_conditions, rule_and_price
from kernellab.plots.margins import street, streets, supported_street
from kernellab.plots.matrices import eigenvalues, gram_matrix
from kernellab.plots.plane import points
from kernellab.plots.shapes import kernel_profile, kernel_shape
from kernellab.plots.sparsity import coefficients
from kernellab.plots.style import figure
from kernellab.plots.surfaces import decision_surface, decision_surfaces

__all__ = [
    "bisector",
    "coefficients",
    "curves",
    "decision_surface",
    "decision_surfaces",
    "distance_maps",
    "eigenvalues",
    "figure",
    "gram_matrix",
    "histograms",
    "kernel_profile",
    "kernel_shape",
    "kkt_conditions",
    "points",
    "rule_and_price",
    "sigma_circles",
    "street",
    "streets",
    "supported_street",
]
