"""Counting a game as its players would. Both backends share it; its playouts and its reading are theirs.

It works on the core's boards, so that `Board` can build on it. A *position* is a private board with simple
ko, no history and no cap on moves.
"""
