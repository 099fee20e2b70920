"""The numerical work under the machines: the dual problem, eigenvectors and linear systems."""
