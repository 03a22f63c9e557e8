"""Counting a game as its players would. It calls the backend for playouts and for reading.

It works on the core's boards, so that `Board` can build on it. A *position* is a private board with simple
ko, no history and no cap on moves.
"""
