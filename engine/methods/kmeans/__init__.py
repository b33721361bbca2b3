"""k-means. Start reading at lloyd.py, which holds the textbook loop."""

from engine.methods.kmeans.method import SAME_OPTIMUM, TEXTBOOK, KMeans

__all__ = ["SAME_OPTIMUM", "TEXTBOOK", "KMeans"]
