"""Times contestants on the same work, in turns, and checks what they return."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import importlib.util
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

OURS, FALLBACK = "ponnuki", "ponnuki's fallback"
_ROUNDS = 20
_MAX_SECONDS = 4.0


@dataclasses.dataclass
class Contestant:
    """`run` does `units` of the work, and `check` says whether what it returned is right.

    `differs` says how its work is not the same as ours, and is printed in its row.
    """

    name: str
    run: Callable[[], Any]
    units: float
    check: Callable[[Any], object]
    is_floor: bool = False
    differs: str = ""


@dataclasses.dataclass
class Result:
    work: str
    unit: str
    seconds: dict[str, float]  # for one unit, by contestant; the first is ours
    floors: list[str]
    differences: dict[str, str]


def race(
    work: str, unit: str, contestants: Sequence[Contestant | None], seconds_per_round: float = 0.07
) -> Result:
    """Return each contestant's best time. Taking turns spreads the machine's moods over them all."""
    present = [contestant for contestant in contestants if contestant is not None]
    times: dict[str, list[float]] = {contestant.name: [] for contestant in present}
    for _ in range(_ROUNDS):
        for contestant in present:
            taken = times[contestant.name]
            goal = min(sum(taken) + seconds_per_round, _MAX_SECONDS)
            while sum(taken) < goal or len(taken) < 2:
                started = time.perf_counter()
                outcome = contestant.run()
                taken.append(time.perf_counter() - started)
                if len(taken) == 1 and not contestant.check(outcome):
                    raise AssertionError(f"{contestant.name} gave a wrong result for: {work}")
                del outcome
    seconds = {contestant.name: min(times[contestant.name]) / contestant.units for contestant in present}
    slower_than_ours = {name for name in seconds if seconds[name] > seconds[OURS]}
    floors = [c.name for c in present if c.is_floor and c.name not in slower_than_ours]
    return Result(
        work, unit, seconds, floors, {contestant.name: contestant.differs for contestant in present}
    )


@functools.cache
def peer(name: str) -> Any:
    """Return an optional module, or None after saying that it is missing."""
    if importlib.util.find_spec(name.partition(".")[0]) is None:
        print(f"{name} is not installed, so its rows are left out; the bench extra has it", file=sys.stderr)
        return None
    return importlib.import_module(name)


@functools.cache
def fallback() -> Any:
    """Return a second copy of the package, on the pure-Python backend."""

    def take() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.startswith("ponnuki")}

    compiled, os.environ["PONNUKI_PURE_PYTHON"] = take(), "1"
    package = importlib.import_module("ponnuki")
    for name in ("Batch", "dataset", "search", "sgf"):
        getattr(package, name)  # on a later first use, it would come from the compiled copy
    take()
    sys.modules.update(compiled)
    del os.environ["PONNUKI_PURE_PYTHON"]
    return package
