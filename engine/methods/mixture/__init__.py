"""Gaussian mixtures. Start reading at textbook.py; em.py is the same loop, made fast."""

from engine.methods.mixture.method import Mixture

__all__ = ["Mixture"]
