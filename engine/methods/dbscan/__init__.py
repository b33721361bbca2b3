"""DBSCAN: clusters are crowded regions of any shape. Start reading at textbook.py."""

from engine.methods.dbscan.method import DBSCAN

__all__ = ["DBSCAN"]
