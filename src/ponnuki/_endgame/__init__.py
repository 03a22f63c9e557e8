"""Counting a game as its players would. Both backends share it; only its playouts are in the core.

It works on the core's boards, so that `Board` can build on it. A *position* is a private board with simple
ko, no history and no cap on moves.
"""
