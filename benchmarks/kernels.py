"""The same work on each set of kernels: AVX2, 128-bit vectors and plain words."""

from __future__ import annotations

import dataclasses
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ponnuki
from benchmarks import batches, calls, datasets
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, race
from ponnuki._core.kernels.dispatch import LEVELS, use_simd


def on_each_level(contestant: Contestant) -> list[Contestant]:
    """Return the contestant once for the kernels in use, and once for each lower set."""

    def on(level: str) -> Contestant:
        def run() -> Any:
            use_simd(level)
            try:
                return contestant.run()
            finally:
                use_simd(ponnuki.SIMD)

        return dataclasses.replace(contestant, name=OURS if level == ponnuki.SIMD else level, run=run)

    return [on(level) for level in LEVELS[LEVELS.index(ponnuki.SIMD) :]]


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    positions = [calls.position(ponnuki, game) for game in games[19]]
    for name in ("legal_mask", "area_score"):
        stacked = calls.calling_on_a_stack(calls.STACK_CALLS[name], positions)
        yield race(f"`{name}` on a stack", "board", on_each_level(stacked), 0.02)
    with tempfile.TemporaryDirectory() as folder:
        drawing = datasets.drawing(OURS, datasets.pack_copies(games[19], Path(folder), 1))
        yield race("a shuffled training position", "position", on_each_level(drawing))
    yield race("`Batch.step`", "game step", on_each_level(batches.stepping(OURS, games[19])))
