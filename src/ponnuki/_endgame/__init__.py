"""Counting a game as its players would. Both backends share it; only its playouts are in the core.

Its functions work on a *position*: a private Board with simple ko, no history and no cap on moves.
"""

from ponnuki._endgame.estimate import Estimate, Reckoning

__all__ = ["Estimate", "Reckoning"]
