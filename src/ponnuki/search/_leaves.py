"""The positions that a search wants evaluated."""

from __future__ import annotations

import functools
import hashlib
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

    @functools.cached_property
    def keys(self) -> NDArray[np.uint64]:
        """A 64-bit hash of each leaf's planes, mask and globals, for a cache of evaluations.

        It is worked out on first use, so read it before you change those arrays or select into them again.
        """
        bits = [self.planes.reshape(len(self), self.planes[:1].size) != 0, self.legal_mask]
        inputs = np.packbits(np.hstack(bits), axis=1)
        if self.globals is not None:
            inputs = np.hstack([inputs, self.globals.view(np.uint8)])
        digests = [hashlib.blake2b(leaf, digest_size=8).digest() for leaf in inputs]
        return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64)

    @property
    def symmetry(self) -> NDArray[np.uint8]:
        """The symmetry under which each leaf is shown, as a `k` of `ponnuki.symmetry`."""
        symmetries: NDArray[np.uint8] = self._flags[0]
        return symmetries

    @property
    def is_root(self) -> Mask:
        """Which leaves are the root of their tree."""
        flags: Mask = self._flags[1].view(bool)
        return flags

    @property
    def is_over(self) -> Mask:
        """Which leaves are finished games. There are none unless the search has `endings="evaluate"`."""
        flags: Mask = self._flags[2].view(bool)
        return flags

    @functools.cached_property
    def _flags(self) -> Array:
        flags = np.empty((3, self._length), np.uint8)
        self._batch.describe(flags)
        if 0 < (count := self._batch.count) < self._length:  # the padding repeats the last leaf
            flags[:, count:] = flags[:, count - 1 : count]
        return flags


def batch_of(leaves: Leaves, owner: object = None) -> core.LeafBatch:
    """Return the backend's batch. If there is an `owner`, the leaves must have been selected for it."""
    if not isinstance(leaves, Leaves):
        raise TypeError(f"leaves must be what select returned, not {checks.show(leaves)}")
    if owner is not None and leaves._owner is not owner:
        raise ValueError("these leaves are from another Search, or from before advance or set_board")
    return leaves._batch
