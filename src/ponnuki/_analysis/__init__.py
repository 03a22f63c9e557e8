"""Judging a position: dead stones and the count, life and death, and ladders.

It works on the core's boards, so that `Board` can build on it. Where it speaks of a set of points, that is an
integer as in `bitboards`.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ponnuki._analysis import candidates as candidates
    from ponnuki._analysis import estimate as estimate
    from ponnuki._analysis import ladder as ladder
    from ponnuki._analysis import position as position
    from ponnuki._analysis import solution as solution
else:

    def __getattr__(name: str) -> object:
        """Load what `Board` calls on first use, since a program may need only the rules."""
        if name in ("candidates", "estimate", "ladder", "position", "solution"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
