"""Hierarchical clustering: merge the two nearest clusters until one is left, and cut the tree."""

from engine.methods.hierarchical.method import Hierarchical, TreeResult

__all__ = ["Hierarchical", "TreeResult"]
