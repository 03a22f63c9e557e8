"""The same names as the compiled core."""

from ponnuki._python.arrays import area_owners, area_score, captured_stones, legal_mask, step

__all__ = ["area_owners", "area_score", "captured_stones", "legal_mask", "step"]
