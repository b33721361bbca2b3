"""DBSCAN: clusters are crowded regions of any shape, and the rest are outliers."""

from engine.methods.dbscan.method import DBSCAN, DensityResult

__all__ = ["DBSCAN", "DensityResult"]
