"""Test a student's own k-means. This runs the file, with the user's rights."""

from engine.checker.checking import SECONDS, check_file
from engine.checker.finding import CHECKS, Finding, Mistake, Sketch

__all__ = ["CHECKS", "SECONDS", "Finding", "Mistake", "Sketch", "check_file"]
