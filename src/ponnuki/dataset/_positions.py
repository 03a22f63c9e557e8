"""A packed data set as a sequence of positions."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from ponnuki import _encodings, symmetry
from ponnuki._backend import core
from ponnuki._support import checks, pickles, seeds
from ponnuki.dataset import _folder, _store
from ponnuki.dataset._epoch import Epoch
from ponnuki.planes import encoder_for, encoder_options

if TYPE_CHECKING:
    from ponnuki._support.types import Array, ArrayLike, DTypeLike, FilePath, Seed, Shape, Size

_PICKLE_FORMAT = 1
_READ_AT_ONCE = 256
_SCALARS = {
    "action": "i4",
    "player": "i1",
    "legal": "?",
    "outcome": "i1",
    "outcome_known": "?",
    "komi": "f4",
    "score": "f4",
}
_UNCHECKED_BYTES = 2**28  # asking how much memory there is takes longer than a small minibatch


def open(
    folder: FilePath,
    *,
    encoding: str = "alphazero",
    history: int = 8,
    dtype: DTypeLike = bool,
    channels_last: bool = False,
    size: Size | None = None,
) -> Positions:
    """Return the positions that `pack` or a `Writer` has put in a folder so far.

    The plane options are those of `Board.observe`. `size` picks among several board sizes. Damage raises
    ValueError, here or when the damaged game is read.
    """
    encoder = encoder_for(encoding, history, dtype, channels_last)
    wanted = None if size is None else checks.shape(size)
    manifest = _folder.read_manifest(folder, {"packed": str}, is_packed=True)
    path = Path(folder).absolute()
    stores = _stores_in(path, manifest)
    is_still_to_come = manifest["packed"] == _folder.SELF_PLAY and wanted and wanted not in stores
    if not stores or is_still_to_come:
        return Positions(_store.Store(path, wanted or (19, 19)), _store.Counts(), encoder, manifest)
    names = ", ".join(f"{rows}x{cols}" for rows, cols in stores)
    if not wanted and len(stores) > 1:
        raise ValueError(f"{folder} holds games of several sizes ({names}), so size must pick one")
    if wanted and wanted not in stores:
        raise ValueError(f"size must be one that {folder} holds ({names}), not {wanted[0]}x{wanted[1]}")
    store = stores[wanted or next(iter(stores))]
    return Positions(store, store.read_counts(), encoder, manifest)


def _stores_in(folder: Path, manifest: dict[str, Any]) -> dict[Shape, _store.Store]:
    """Return a folder's stores, by board size. Refuse one that has lost any, or has those of another pack."""
    sizes, is_pack = manifest.get("sizes", []), manifest["packed"] != _folder.SELF_PLAY
    if not _folder.fits(sizes, [{"shape": [int]}]) or (is_pack and "sizes" not in manifest):
        raise _store.damaged(folder / _folder.MANIFEST, "it does not list the sizes")
    listed = [_store.Store(folder, checks.shape(size["shape"]), int(size.get("serial", 1))) for size in sizes]
    if is_pack and [store.summary() for store in listed] != sizes:
        raise _store.damaged(folder, f"its files are not those that {_folder.MANIFEST} lists; pack it again")
    if is_pack:
        return {store.shape: store for store in listed}
    for store in listed:
        store.read_counts()
    # A writer lists a size only once its first games are in.
    return {shape: _store.Store(folder, shape) for shape in _store.shapes_in(folder)}


def games_and_moves(data: Positions, positions: ArrayLike) -> tuple[Array, Array]:
    """Return the game of each position, and the number of moves before it there."""
    assert data._mapped is not None
    games = np.searchsorted(data._mapped.first_positions, positions, side="right") - 1
    return games, positions - data._mapped.first_positions[games]


class Positions:
    """The position before each move of each game, in order. `dataset.open` makes one.

    An integer, a slice, or an array of integers or bools gives a dict of arrays. It pickles as its path.
    """

    def __init__(
        self,
        store: _store.Store,
        counts: _store.Counts,
        encoder: core.Encoder,
        manifest: dict[str, Any],
    ) -> None:
        shape, has_policies = store.shape, manifest["packed"] == _folder.SELF_PLAY
        self._folder, self._shape, self._counts, self._encoder = store.folder, shape, counts, encoder
        encoding = encoder.encoding
        has_sources = not has_policies and manifest["format"] >= 2
        self._mapped = _store.Mapped(store, counts, has_sources) if counts.games else None
        actions = (shape[0] * shape[1]) + 1
        self._fields: dict[str, tuple[tuple[int, ...], Any]] = {
            "planes": (encoding.shape_for(shape), encoding.dtype),
            "legal_mask": ((actions,), np.dtype(bool)),
            **{name: ((), np.dtype(dtype)) for name, dtype in _SCALARS.items()},
        }
        if encoding.global_count:
            self._fields["globals"] = (encoding.global_count,), np.dtype(np.float32)
        if has_policies:
            self._fields["policy"] = (actions,), np.dtype(np.float32)
        self._row_bytes = sum(math.prod(form) * dtype.itemsize for form, dtype in self._fields.values())

    @property
    def shape(self) -> Shape:
        """`(rows, cols)` of the board."""
        return self._shape

    @property
    def games(self) -> int:
        """The number of games."""
        return self._counts.games

    def source(self, game: SupportsIndex) -> tuple[str, int] | None:
        """Return the file that a game was packed from and its number there, from 0; or None if not known."""
        number = checks.integer("game", game, 0, self.games - 1)
        return None if self._mapped is None else self._mapped.source(number)

    def __len__(self) -> int:
        return self._counts.positions

    def __repr__(self) -> str:
        return f"<Positions: {len(self):,} from {self.games:,} {self._shape[0]}x{self._shape[1]} games>"

    def __getitem__(self, index: SupportsIndex | slice | ArrayLike) -> dict[str, Any]:
        positions = self._chosen_by(index)
        arrays = self._read(positions.ravel(), np.zeros(positions.size, np.uint8))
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
        worker: SupportsIndex = 0,
        workers: SupportsIndex = 1,
    ) -> Epoch:
        """Return an iterator that gives each position once, shuffled. Its last minibatch may be short.

        With `symmetries`, each position is turned at random, and its action, mask and policy with it.
        `newest` keeps to that many of the last positions. With one seed, `workers` share out one epoch.
        """
        rows, sharers = checks.integer("batch_size", batch_size, 1), checks.integer("workers", workers, 1)
        share = slice(checks.integer("worker", worker, 0, sharers - 1), None, sharers)
        window = len(self) if newest is None else checks.integer("newest", newest)
        if seed is None and sharers > 1:
            raise ValueError("seed must be the same for all the workers, so it cannot be None")
        self._check_memory(min(rows, window, len(self)))
        turns = len(_images_for(self._shape)) if symmetries else 1
        positions = range(max(len(self) - window, 0), len(self))
        return Epoch(self._read, positions, rows, turns, seeds.key_for(seed), share)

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

    def _read(self, positions: Array, symmetries: Array) -> dict[str, Array]:
        arrays = {
            name: (np.zeros if name == "policy" else np.empty)((len(positions), *form), dtype)
            for name, (form, dtype) in self._fields.items()
        }
        if self._mapped is None or not len(positions):
            return arrays
        self._mapped.check_lengths()
        failed = core.read_positions(
            self._mapped.index,
            self._mapped.words,
            self._shape,
            self._encoder,
            positions.astype(np.int64, copy=False),
            symmetries,
            _images_for(self._shape),
            arrays | {name: _encodings.as_bytes(arrays[name]) for name in ("planes", "legal_mask")},
        )
        if failed is not None:
            raise _store.damaged(self._mapped.paths[1], f"it and its index do not hold position {failed}")
        return arrays

    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": _PICKLE_FORMAT,
            "folder": str(self._folder),
            "shape": self._shape,
            "counts": tuple(self._counts),  # so that workers agree on the length, whatever is written since
            "encoding": encoder_options(self._encoder),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "data set", _PICKLE_FORMAT) as fields:
            folder, shape = Path(fields["folder"]), checks.shape(fields["shape"])
            counts = _store.Counts(*(checks.integer("counts", count) for count in fields["counts"]))
            encoder = encoder_for(*fields["encoding"])
        manifest = _folder.read_manifest(folder, {"packed": str}, is_packed=True)
        has_policies = manifest["packed"] == _folder.SELF_PLAY
        store = _stores_in(folder.absolute(), manifest).get(shape, _store.Store(folder.absolute(), shape))
        now = store.read_counts() if counts.games else counts
        if now.games < counts.games:
            raise ValueError(f"{folder} has fewer games than when it was pickled")
        if now != counts and not has_policies:
            raise ValueError(f"{folder} has been packed again since this was pickled; open it again")
        Positions.__init__(self, store, counts, encoder, manifest)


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
    return np.array(
        checks.index("index", index, "an integer, a slice, or an array of them or of bools"), object
    )


@functools.lru_cache(maxsize=8)
def _images_for(shape: Shape) -> Array:
    """Return where each symmetry sends each action."""
    return symmetry.images_for(shape).astype(np.uint16)
