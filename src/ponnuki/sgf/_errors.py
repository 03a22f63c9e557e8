"""How a record's faults are reported."""

from ponnuki.errors import IllegalMoveError


class SgfError(ValueError):
    """A record that cannot be read, replayed or written. The message names the file, place and cause."""


class SgfWarning(UserWarning):
    """A record that was read, but may be incomplete or mean something else."""


class IllegalRecordError(SgfError, IllegalMoveError):
    """What strict replay raises for a move that `Board.play` refuses, so either base catches it."""
