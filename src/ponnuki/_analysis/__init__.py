"""Judging a position: dead stones and the count, life and death, and ladders.

It works on the core's boards, so that `Board` can build on it. Where it speaks of a set of points, that is an
integer as in `bitboards`.
"""
