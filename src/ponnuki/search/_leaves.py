"""The positions that a search wants evaluated."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ponnuki._backend import core
from ponnuki._support import checks
from ponnuki._support.types import Array, Mask
from ponnuki.board import Board


class Leaves:
    """Positions that a `Search` wants evaluated.

    `planes` and `legal_mask` are as from `ponnuki.observe`. `globals` is `float32[n, 19]` with KataGo's
    planes, and otherwise None. `rows` says which tree each leaf is from. The arrays are yours to keep.
    `count` is the number of leaves without any padding, which repeats the last of them.
    """

    def __init__(
        self,
        batch: core.LeafBatch,
        rows: NDArray[np.intp],
        planes: Array,
        legal_mask: Mask,
        globals_: Array | None,
        board_at: Callable[[core.LeafBatch, int], Board],
        owner: object,
    ) -> None:
        self.rows, self.planes, self.legal_mask, self.globals = rows, planes, legal_mask, globals_
        self._batch, self._board_at, self._owner, self._length = batch, board_at, owner, len(rows)
        self.count: int = batch.count

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<Leaves: {len(self)}>"

    def board(self, i: SupportsIndex) -> Board:
        """Return leaf `i` as a new Board with its whole history, under the same symmetry as its planes."""
        index = checks.integer("i", i, 0, self._length - 1)
        return self._board_at(self._batch, min(index, self._batch.count - 1))

    @property
    def keys(self) -> NDArray[np.uint64]:
        """The `key` of each leaf's `board`, for a cache of evaluations."""
        return self._details[0]

    @property
    def symmetry(self) -> NDArray[np.uint8]:
        """The symmetry under which each leaf is shown, as a `k` of `ponnuki.symmetry`."""
        symmetries: NDArray[np.uint8] = self._details[1][0]
        return symmetries

    @property
    def is_root(self) -> Mask:
        """Which leaves are the root of their tree."""
        flags: Mask = self._details[1][1].view(bool)
        return flags

    @property
    def is_over(self) -> Mask:
        """Which leaves are finished games. There are none unless the search has `endings="evaluate"`."""
        flags: Mask = self._details[1][2].view(bool)
        return flags

    @functools.cached_property
    def _details(self) -> tuple[Array, Array]:
        keys, flags = np.empty(self._length, np.uint64), np.empty((3, self._length), np.uint8)
        self._batch.describe(keys, flags)
        if 0 < (count := self._batch.count) < self._length:  # the padding repeats the last leaf
            keys[count:], flags[:, count:] = keys[count - 1], flags[:, count - 1 : count]
        return keys, flags


def batch_of(leaves: Leaves, owner: object = None) -> core.LeafBatch:
    """Return the backend's batch. If there is an `owner`, the leaves must have been selected for it."""
    if not isinstance(leaves, Leaves):
        raise TypeError(f"leaves must be what select returned, not {checks.show(leaves)}")
    if owner is not None and leaves._owner is not owner:
        raise ValueError("these leaves are from another Search, or from before advance or set_board")
    return leaves._batch
