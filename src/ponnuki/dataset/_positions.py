"""A packed data set as a sequence of positions."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np

from ponnuki import symmetry
from ponnuki._backend import core
from ponnuki._common import encodings
from ponnuki._support import checks, pickles, seeds
from ponnuki._support.types import (
    Array,
    ArrayLike,
    DTypeLike,
    EncodingName,
    FilePath,
    Mask,
    Seed,
    Shape,
    Size,
)
from ponnuki.board import Board
from ponnuki.dataset import _store, _targets
from ponnuki.dataset._epoch import Epoch
from ponnuki.dataset._format import SCALARS
from ponnuki.dataset._part import Folder, Part
from ponnuki.planes import encoder_for, encoder_options

_PICKLE_FORMAT = 2  # 1 had a single folder
_READ_AT_ONCE = 256
_BYTE_FIELDS = ("planes", "legal_mask", "ownership")  # the backends take each of their rows as plain bytes
_UNCHECKED_BYTES = 2**28  # asking how much memory there is takes longer than a small minibatch


def open(
    folder: FilePath | Iterable[FilePath],
    *,
    encoding: EncodingName = "alphazero",
    history: int = 8,
    dtype: DTypeLike = bool,
    channels_last: bool = False,
    size: Size | None = None,
) -> Positions:
    """Return the positions that `pack` or a `Writer` has put in a folder so far, or in a list of folders.

    The plane options are those of `Board.observe`. `size` picks among several board sizes. Damage raises
    ValueError, here or when the damaged game is read.
    """
    encoder = encoder_for(encoding, history, dtype, channels_last)
    wanted = None if size is None else checks.shape(size)
    folders = [Folder(path) for path in ([folder] if isinstance(folder, str | os.PathLike) else folder)]
    if not folders:
        raise ValueError("folder must be a path or a list of paths, but the list is empty")
    shapes = sorted({shape for one in folders for shape in one.stores})
    names = ", ".join(f"{rows}x{cols}" for rows, cols in shapes)
    subject = str(folders[0].path) if len(folders) == 1 else "the list of folders"
    if not wanted and len(shapes) > 1:
        raise ValueError(f"{subject} holds games of several sizes ({names}), so size must pick one")
    # A Writer's games of a size may be still to come.
    if wanted and shapes and wanted not in shapes and not any(one.is_self_play for one in folders):
        raise ValueError(f"size must be one that {subject} holds ({names}), not {wanted[0]}x{wanted[1]}")
    shape = wanted or next(iter(shapes), (19, 19))
    return Positions([Part(one, shape) for one in folders], encoder)


class Positions:
    """The position before each move of each game, in order. `dataset.open` makes one.

    An integer, a slice, or an array of integers or bools gives a dict of arrays.
    A pickle of it stores the folders' paths and their numbers of games, and not the data.
    """

    def __init__(self, parts: list[Part], encoder: core.Encoder) -> None:
        self._parts, self._shape, self._encoder = parts, parts[0].shape, encoder
        self._first_positions = np.cumsum([0, *(part.counts.positions for part in parts)])
        self._first_games = np.cumsum([0, *(part.counts.games for part in parts)])
        self._target_row = _targets.row_dtype(_common_layout(parts))
        encoding, actions = encoder.encoding, (self._shape[0] * self._shape[1]) + 1
        fields: dict[str, tuple[tuple[int, ...], Any]] = {
            "planes": (encoding.shape_for(self._shape), encoding.dtype),
            "legal_mask": ((actions,), bool),
            **{name: ((), dtype) for name, dtype in SCALARS.items()},
        }
        if encoding.global_count:
            fields["globals"] = (encoding.global_count,), np.float32
        if any(part.has_policies for part in parts):
            fields["policy"] = (actions,), np.float32
        if any(part.has_ownership for part in parts):
            fields |= {"ownership": (self._shape, np.int8), "ownership_known": ((), bool)}
        for name in self._target_row.names or ():
            target = self._target_row[name]
            fields |= {name: (target.shape, target.base.newbyteorder("=")), "targets_known": ((), bool)}
        self._fields = {name: (form, np.dtype(dtype)) for name, (form, dtype) in fields.items()}
        self._row_bytes = sum(math.prod(form) * dtype.itemsize for form, dtype in self._fields.values())

    @property
    def shape(self) -> Shape:
        """`(rows, cols)` of the board."""
        return self._shape

    @property
    def games(self) -> int:
        """The number of games."""
        return int(self._first_games[-1])

    def source(self, game: SupportsIndex) -> tuple[str, int] | None:
        """Return the file that a game was packed from and its number there, from 0; or None if not known."""
        number = checks.integer("game", game, 0, self.games - 1)
        place = int(np.searchsorted(self._first_games, number, side="right")) - 1
        mapped = self._parts[place].mapped
        return None if mapped is None else mapped.source(number - int(self._first_games[place]))

    def board(self, index: SupportsIndex) -> Board:
        """Return a position as a Board, with its game's rules and history, to search it again."""
        position = self[checks.index("index", index)]
        place = int(np.searchsorted(self._first_games, position["game"], side="right")) - 1
        game = int(position["game"] - self._first_games[place])
        return self._parts[place].board(game, int(position["move"]))

    def policy_mask(self) -> Mask:
        """Return which positions have a policy, for `batches(where=...)`."""
        return np.concatenate([part.policy_mask() for part in self._parts])

    def games_mask(self, share: float, seed: Seed = 0) -> Mask:
        """Return the positions of about this share of the games, to validate on.

        With one seed, a game is always on the same side, however the data set grows.
        """
        fraction, key = checks.number("share", share, 0, 1), seeds.key_for(seed)
        return np.concatenate([part.games_mask(fraction, key) for part in self._parts])

    def __len__(self) -> int:
        return int(self._first_positions[-1])

    def __repr__(self) -> str:
        return f"<Positions: {len(self):,} from {self.games:,} {self._shape[0]}x{self._shape[1]} games>"

    def __getitem__(self, index: SupportsIndex | slice | ArrayLike) -> dict[str, Any]:
        positions = self._chosen_by(index)
        arrays = self._read(positions.ravel(), np.zeros(positions.size, np.uint8), {})
        if positions.ndim == 0:
            return _row_of(arrays, 0)
        return {name: array.reshape(positions.shape + array.shape[1:]) for name, array in arrays.items()}

    def __getitems__(self, indices: Sequence[int] | range) -> list[dict[str, Any]]:
        """Return several positions, each by itself. A torch DataLoader looks for this."""
        arrays = self[indices]
        return [_row_of(arrays, row) for row in range(len(indices))]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for start in range(0, len(self), _READ_AT_ONCE):
            yield from self.__getitems__(range(len(self))[start : start + _READ_AT_ONCE])

    def batches(
        self,
        batch_size: SupportsIndex,
        *,
        seed: Seed,
        symmetries: bool = True,
        newest: SupportsIndex | None = None,
        where: ArrayLike | None = None,
        worker: SupportsIndex = 0,
        workers: SupportsIndex = 1,
        out: Mapping[str, Array] | None = None,
    ) -> Epoch:
        """Return an iterator that gives each position once, shuffled. Its last minibatch may be short.

        With `symmetries`, each position is turned at random, and its actions and targets with it. `newest`
        keeps to that many of the last positions, and `where` to those of a mask. With one seed, `workers`
        share out one epoch. `out` has arrays of your own, by name, that each minibatch is written into.
        """
        rows, sharers = checks.integer("batch_size", batch_size, 1), checks.integer("workers", workers, 1)
        share = slice(checks.integer("worker", worker, 0, sharers - 1), None, sharers)
        window = len(self) if newest is None else checks.integer("newest", newest)
        if seed is None and sharers > 1:
            raise ValueError("seed must be the same for all the workers, so it cannot be None")
        self._check_memory(min(rows, window, len(self)))
        turns = len(_images_for(self._shape)) if symmetries else 1
        first = max(len(self) - window, 0)
        positions = (
            range(first, len(self)) if where is None else first + self._mask(where)[first:].nonzero()[0]
        )
        read = functools.partial(self._read_minibatch, self._outputs({} if out is None else out, rows))
        return Epoch(read, positions, rows, turns, seeds.key_for(seed), share)

    def _mask(self, where: ArrayLike) -> Mask:
        mask = np.asarray(where)
        if mask.dtype != bool or mask.shape != (len(self),):
            raise ValueError(f"where must be {len(self)} bools, not {mask.dtype} of shape {mask.shape}")
        return mask

    def _outputs(self, out: Mapping[str, Array], rows: int) -> dict[str, Array]:
        if not isinstance(out, Mapping):
            raise TypeError(f"out must be a dict of arrays, not {checks.show(out)}")
        for name, array in out.items():
            form, dtype = self._fields[checks.choice("each name in out", name, self._fields)]
            checks.output_rows(array, rows, form, dtype, f"out[{name!r}]")
        checks.disjoint(dict(out))
        return dict(out)

    def _read_minibatch(self, out: dict[str, Array], positions: Array, symmetries: Array) -> dict[str, Array]:
        return self._read(positions, symmetries, out) | {"symmetry": symmetries.copy()}

    def _chosen_by(self, index: Any) -> Array:
        length = len(self)
        if isinstance(index, slice):
            chosen = range(length)[index]
            self._check_memory(len(chosen))
            return np.fromiter(chosen, np.int64, len(chosen))
        numbers = _numbers_in(index, length)
        for extreme in (int(numbers.min()), int(numbers.max())) if numbers.size else ():
            if not -length <= extreme < length:
                raise IndexError(f"there is no position {checks.show(extreme)} among {length}")
        self._check_memory(numbers.size)
        return np.asarray(numbers.astype(np.int64) % max(length, 1))

    def _check_memory(self, rows: int) -> None:
        if rows * self._row_bytes > _UNCHECKED_BYTES:
            checks.memory(rows * self._row_bytes, f"reading {rows:,} positions at once")

    def _read(self, positions: Array, symmetries: Array, out: dict[str, Array]) -> dict[str, Array]:
        count = len(positions)
        arrays = {
            name: out[name][:count] if name in out else np.empty((count, *form), dtype)
            for name, (form, dtype) in self._fields.items()
        }
        if not count:
            return arrays
        places = np.searchsorted(self._first_positions, positions, side="right") - 1
        stored_targets = np.zeros(count, self._target_row)
        as_rows = {name: encodings.as_bytes(arrays[name]) for name in _BYTE_FIELDS if name in arrays}
        if self._target_row.names:
            as_rows["targets"] = stored_targets.view(np.uint8).reshape(count, -1)
        failed = core.read_positions(
            [part.mapped.checked_arrays() if part.mapped else None for part in self._parts],
            places,
            positions - self._first_positions[places],
            self._shape,
            self._encoder,
            symmetries,
            _images_for(self._shape),
            arrays | as_rows,
        )
        if failed is not None:
            part = self._parts[places[failed]]
            position = positions[failed] - self._first_positions[places[failed]]
            assert part.mapped is not None
            raise _store.damaged(part.mapped.paths[1], f"it and its index do not hold position {position}")
        arrays["index"][:] = positions
        arrays["game"] += self._first_games[places]
        for name in self._target_row.names or ():
            is_last = self._encoder.encoding.channels_last
            _targets.write_transformed(stored_targets[name], symmetries, self._shape, is_last, arrays[name])
        return arrays

    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": _PICKLE_FORMAT,
            # With the counts, workers agree on the length, whatever has been written since.
            "parts": [(str(part.path), tuple(part.counts)) for part in self._parts],
            "shape": self._shape,
            "encoding": encoder_options(self._encoder),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "data set", _PICKLE_FORMAT) as fields:
            shape, encoder = checks.shape(fields["shape"]), encoder_for(*fields["encoding"])
            stored = fields["parts"] if fields["format"] > 1 else [(fields["folder"], fields["counts"])]
            parts = [
                (os.fspath(path), _store.Counts(*(checks.integer("counts", count) for count in counts)))
                for path, counts in stored
            ]
        Positions.__init__(self, [Part(Folder(path), shape, counts) for path, counts in parts], encoder)


def _common_layout(parts: list[Part]) -> _targets.Layout:
    with_targets = [part for part in parts if part.layout]
    for part in with_targets:
        if part.layout != with_targets[0].layout:
            first, other = (
                f"{one.path} has {_targets.describe(one.layout)}" for one in (with_targets[0], part)
            )
            raise ValueError(
                f"folders that are opened together must have the same targets: {first}, and {other}"
            )
    return with_targets[0].layout if with_targets else []


def _row_of(arrays: dict[str, Array], row: int) -> dict[str, Any]:
    """Return one position.

    Its flags are arrays of no axis, since torch before 2.8 cannot collate NumPy's bools.
    """
    return {name: array[row, ...] if array.dtype == bool else array[row] for name, array in arrays.items()}


def _numbers_in(index: Any, length: int) -> Array:
    """Return the integers that an index stands for, not yet checked against the length."""
    array = np.asarray(index)
    if array.dtype == bool and array.ndim:
        if array.shape != (length,):
            raise IndexError(f"a mask must have shape ({length},), not {array.shape}")
        return np.flatnonzero(array)
    holds_integers = array.dtype.kind in "iu" or array.size == 0
    if holds_integers and not (isinstance(index, tuple) or checks.hides_a_bool(index)):
        return array
    # Only an integer too large for NumPy gets past this.
    number = checks.index("index", index, "an integer, a slice, or an array of them or of bools")
    return np.array(number, object)


@functools.lru_cache(maxsize=8)
def _images_for(shape: Shape) -> Array:
    """Return where each symmetry sends each action."""
    return symmetry.images_for(shape).astype(np.uint16)
