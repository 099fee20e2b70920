"""Kernel machines: scikit-learn estimators that see their data only through a kernel."""
