"""Spectral clustering: k-means in a space made from the neighbour graph. Start at textbook.py."""

from engine.methods.spectral.method import Spectral

__all__ = ["Spectral"]
