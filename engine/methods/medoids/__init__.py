"""k-medoids. Start reading at textbook.py; swaps.py finds the same swaps far sooner."""

from engine.methods.medoids.method import KMedoids

__all__ = ["KMedoids"]
