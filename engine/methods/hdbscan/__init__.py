"""HDBSCAN: DBSCAN at every eps at once, keeping the clusters that last. Start at textbook.py."""

from engine.methods.hdbscan.method import HDBSCAN

__all__ = ["HDBSCAN"]
