"""One shuffled pass over a data set."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self, SupportsIndex

import numpy as np

from ponnuki._support import checks
from ponnuki._support.locks import ProcessLock
from ponnuki._support.types import Array

_DRAWN_AT_ONCE = 8192  # positions; for fewer, the time goes into calling NumPy
_TAKING = ProcessLock()  # an epoch has no lock of its own, so that it can be pickled
_ROUNDS = 8
_SMALLEST_SIDE = 8  # a smaller square would favour some orders


class Shuffle:
    """A permutation of `range(length)`, in memory that grows only with the root of that length.

    It is a Feistel network on the cells of a square that holds the numbers.
    """

    def __init__(self, length: int, key: int) -> None:
        self._length, self._side = length, max(math.isqrt(length) + 1, _SMALLEST_SIDE)
        self._shifts = np.random.default_rng(key).integers(self._side, size=(_ROUNDS, self._side))

    def span(self, start: int, end: int) -> Array:
        """Return the numbers at these places of the order."""
        numbers = self._moved(np.arange(start, end))
        # One that lands past the end moves on until it is back inside, which keeps this a permutation.
        while (outside := np.flatnonzero(numbers >= self._length)).size:
            numbers[outside] = self._moved(numbers[outside])
        return numbers

    def _moved(self, numbers: Array) -> Array:
        side = self._side
        rows, cols = np.divmod(numbers, side)
        for shifts in self._shifts:
            shifted = rows + shifts[cols]
            rows, cols = cols, shifted - (side * (shifted >= side))
        moved: Array = (rows * side) + cols
        return moved


class _Block(NamedTuple):
    number: int
    positions: Array
    symmetries: Array


class Epoch:
    """An iterator over minibatches, which `Positions.batches` makes.

    It also has a length, and `epoch[i]` is its i-th minibatch, so a torch DataLoader can share it out.
    """

    def __init__(
        self,
        read: Callable[[Array, Array], dict[str, Array]],
        positions: range | Array,
        batch_size: int,
        symmetries: int,
        key: int,
        share: slice,
    ) -> None:
        self._read, self._positions, self._batch_size = read, positions, batch_size
        self._symmetries, self._key, self._shuffle = symmetries, key, Shuffle(len(positions), key)
        self._starts, self._taken = range(0, len(positions), batch_size)[share], 0
        self._block_size = batch_size * max(_DRAWN_AT_ONCE // batch_size, 1)
        self._block: _Block | None = None
        self._failed: list[int] = []  # the minibatches whose reading was interrupted

    def __repr__(self) -> str:
        return f"<Epoch of {len(self)} minibatches of {self._batch_size}>"

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, number: SupportsIndex) -> dict[str, Array]:
        place = checks.index("a minibatch's number", number)
        if not -len(self) <= place < len(self):
            raise IndexError(f"there is no minibatch {checks.show(place)} in an epoch of {len(self)}")
        block_number, offset = divmod(self._starts[place], self._block_size)
        block = self._block
        if block is None or block.number != block_number:
            block = self._block = self._draw(block_number)
        rows = slice(offset, offset + self._batch_size)
        return self._read(block.positions[rows], block.symmetries[rows])

    def _draw(self, block_number: int) -> _Block:
        start = block_number * self._block_size
        places = self._shuffle.span(start, min(start + self._block_size, len(self._positions)))
        rng = np.random.default_rng([self._key, block_number + 1])
        symmetries = rng.integers(self._symmetries, size=len(places), dtype=np.uint8)
        chosen = self._positions
        positions = chosen.start + places if isinstance(chosen, range) else chosen[places]
        return _Block(block_number, positions, symmetries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> dict[str, Array]:
        with _TAKING():
            if self._failed:
                number = self._failed.pop()
            elif self._taken < len(self):
                number, self._taken = self._taken, self._taken + 1
            else:
                raise StopIteration
        try:
            return self[number]
        except BaseException:
            self._failed.append(number)
            raise
