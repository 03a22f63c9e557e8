"""Counting a game as its players would. It calls the backend for playouts and for reading.

It works on the core's boards, so that `Board` can build on it. Its private boards have simple ko, no
history and no cap on moves. Where it speaks of a set of points, that is an integer of _position/bitboards.py.
"""
