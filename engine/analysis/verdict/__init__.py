"""Are there groups at all, and how many? docs/verdict.md has the method and its limits."""

from engine.analysis.verdict.suggestion import Suggestion, suggest

__all__ = ["Suggestion", "suggest"]
