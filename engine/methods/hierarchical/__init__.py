"""Hierarchical clustering: a tree of merges, and a cut through it. Start at textbook.py."""

from engine.methods.hierarchical.method import Hierarchical

__all__ = ["Hierarchical"]
