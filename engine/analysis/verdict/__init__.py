"""Are there groups, how many, and which method shows them? docs/verdict.md has the method."""

from engine.analysis.verdict.suggestion import Suggestion, suggest

__all__ = ["Suggestion", "suggest"]
