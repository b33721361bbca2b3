"""k-means. Start reading at lloyd.py, which holds the textbook loop."""

from engine.methods.kmeans.method import TEXTBOOK, KMeans
from engine.methods.kmeans.refine import SAME_OPTIMUM

__all__ = ["SAME_OPTIMUM", "TEXTBOOK", "KMeans"]
