"""The course's figures. Each function returns a new figure, or draws on `ax` and returns None."""

from kernellab.plots.arrows import vector_pair
from kernellab.plots.centres import bisector, distance_maps, sigma_circles
from kernellab.plots.charts import curves, histograms
from kernellab.plots.comparisons import function_graphs, side_by_side
from kernellab.plots.cosines import cosine_triangle
from kernellab.plots.duality import kkt_conditions, rule_and_price
from kernellab.plots.feature_space import (
    distance_from_point,
    feature_clouds,
    feature_line,
    named_points,
    sign_regions,
)
from kernellab.plots.likeness import best_matches, photo_row
from kernellab.plots.margins import street, streets, supported_street
from kernellab.plots.matrices import eigenvalues, gram_matrix
from kernellab.plots.plane import points
from kernellab.plots.shapes import kernel_profile, kernel_shape
from kernellab.plots.sparsity import coefficients
from kernellab.plots.style import figure
from kernellab.plots.surfaces import decision_surface, decision_surfaces
from kernellab.plots.turntable import turned_lift
from kernellab.plots.witnesses import gram_and_eigenvalues, witness_weights

__all__ = [
    "best_matches",
    "bisector",
    "coefficients",
    "cosine_triangle",
    "curves",
    "decision_surface",
    "decision_surfaces",
    "distance_from_point",
    "distance_maps",
    "eigenvalues",
    "feature_clouds",
    "feature_line",
    "figure",
    "function_graphs",
    "gram_and_eigenvalues",
    "gram_matrix",
    "histograms",
    "kernel_profile",
    "kernel_shape",
    "kkt_conditions",
    "named_points",
    "photo_row",
    "points",
    "rule_and_price",
    "side_by_side",
    "sigma_circles",
    "sign_regions",
    "street",
    "streets",
    "supported_street",
    "turned_lift",
    "vector_pair",
    "witness_weights",
]
